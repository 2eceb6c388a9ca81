#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "backend/buffer.hpp"

namespace greedy {

/// Rows on the backend. Targets are in the units of `TargetScale`, and weights have a mean near 1.
struct Sample {
  Matrix<const double> x;
  Matrix<const double> y;
  Vector<const double> root_weights{};  ///< Empty if all are 1.

  [[nodiscard]] Index rows() const { return x.rows(); }
  [[nodiscard]] Index outputs() const { return y.columns(); }
  [[nodiscard]] bool weighted() const { return root_weights.rows() > 0; }
  [[nodiscard]] Sample row_range(Index first, Index count) const {
    return {x.row_range(first, count), y.row_range(first, count),
            weighted() ? root_weights.row_range(first, count) : root_weights};
  }
  [[nodiscard]] Sample head(Index most) const { return row_range(0, std::min(most, rows())); }
};

/// Multiplies each row by its root weight, which turns weighted sums of squares into plain ones.
void weigh_rows(Backend& backend, Vector<const double> root_weights, Matrix<double> values);

double total_weight(Backend& backend, const Sample& sample);

/// A sample that owns its memory, and knows where its rows came from.
class StoredSample : public Sample {
 public:
  StoredSample() = default;
  /// The entries start out undefined.
  StoredSample(Backend& backend, Index rows, Index features, Index outputs, bool weighted);

  /// x, y and the root weights, side by side.
  [[nodiscard]] Matrix<double> table() const { return table_; }
  [[nodiscard]] Matrix<double> x_and_y() const { return table_.column_range(0, x.columns() + outputs()); }

  /// The given rows, in that order, with `new_root_weights` for theirs if there are any.
  [[nodiscard]] StoredSample pick(Backend& backend, std::span<const Index> order,
                                  std::span<const double> new_root_weights = {}) const;

  /// The row's position in the caller's data.
  [[nodiscard]] Index position(Index row) const { return positions.empty() ? row : positions[row]; }

  std::vector<Index> positions;  ///< Empty if these are all of the caller's rows, in order.

 private:
  Buffer<double> table_;
};

}  // namespace greedy
