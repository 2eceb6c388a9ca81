#pragma once

#include "training/expansion.hpp"

namespace greedy {

/// Means are weighted, and over all rows and outputs.
struct Errors {
  /// The mean square in the units of `TargetScale`, where the intercept scores about 1; or another loss's
  /// deviance.
  double scaled_square;
  double rmse;     ///< In the target's units.
  double largest;  ///< In the target's units.
};

/// Measures the errors of predictions after truncating them.
class ErrorMeter {
 public:
  ErrorMeter(Backend& backend, const TargetScale& scale, const Bounds& bounds,
             std::span<const RowLoss> losses = {});

  [[nodiscard]] Errors measure(const Sample& sample, Matrix<const double> values) const;
  [[nodiscard]] Errors measure(const Rows& rows, const Expansion& expansion) const;

 private:
  [[nodiscard]] Tally sum(const Sample& sample, Matrix<const double> values) const;
  [[nodiscard]] Errors average(const Tally& sums, double weight) const;

  Backend& backend_;
  Loss loss_;
  double largest_unit_;
  Buffer<double>
      frame_;  ///< For each output its scaled bounds, its unit over the largest, and its loss's parameter.
};

}  // namespace greedy
