#pragma once

#include <algorithm>

#include "backend/buffer.hpp"
#include "greedy/frequent_directions.hpp"
#include "online/state.hpp"

namespace greedy {

/// Frequent Directions (Liberty, KDD 2013) in a backend's memory. Each sketched row is stored as a column.
class Sketch {
 public:
  Sketch(Backend& backend, Index dimension, Index sketch_size, const SketchOptions& options);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index capacity() const { return buffer_.columns(); }
  [[nodiscard]] Index room() const { return capacity() - size_; }
  [[nodiscard]] Matrix<const double> rows() const { return buffer_.head(dimension_).column_range(0, size_); }
  /// Delta: the sum of all that shrinks have subtracted.
  [[nodiscard]] Vector<double> shrinkage() const { return shrinkage_; }

  /// The inner products of the rows, above the diagonal. Only those of new rows are computed.
  Matrix<double> gram();

  /// Takes rows, as the columns of a view in host or backend memory, and shrinks whenever the buffer is full.
  /// Before that, it calls appended(first, count) for each run of columns that has joined the buffer's end.
  template <class Appended>
  void update(View columns, Appended appended) {
    for (Index first = 0; first < columns.columns;) {
      const Index count = std::min(room(), columns.columns - first);
      append(columns.column_range(first, count));
      appended(first, count);
      if (room() == 0) shrink();
      first += count;
    }
  }
  void update(View columns) {
    update(columns, [](Index, Index) {});
  }

  void transfer(StateTransfer& state);

 private:
  void append(View columns);
  /// Subtracts the buffer's c-th squared singular value from all of them, which frees rows.
  void shrink();
  void shrink_by_gram();
  void shrink_by_svd();

  Backend& backend_;
  Index dimension_;
  Index kept_;  ///< The rows that survive a shrink: c - 1.
  Shrink shrink_;
  Buffer<double> buffer_;  ///< Padded with rows of zeros; for an SVD, until it is no wider than tall.
  Buffer<double> spare_;
  Buffer<double> gram_;
  Buffer<double> spectrum_;
  Buffer<double> combinations_;
  Buffer<double> shrinkage_;
  Index size_ = 0;
  Index in_gram_ = 0;
};

}  // namespace greedy
