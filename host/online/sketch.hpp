#pragma once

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

  /// Takes at most `room()` rows, as the columns of a view in host or backend memory.
  void append(View columns);
  /// If the buffer is full, subtracts its c-th squared singular value from all of them, which frees rows.
  /// Returns whether it did.
  bool shrink_if_full();
  /// Both of the above, for any number of rows.
  void update(View columns);

  void transfer(StateTransfer& state);

 private:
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
