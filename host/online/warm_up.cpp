#include "online/warm_up.hpp"

#include <cmath>

#include "backend/transfer.hpp"
#include "online/constant_features.hpp"

namespace greedy {

WarmUp::WarmUp(const OnlineSettings& settings)
    : features_(settings.features),
      outputs_(settings.outputs),
      x_(kRows * features_),
      y_(kRows * outputs_),
      mean_(outputs_) {}

void WarmUp::add(Backend& backend, View x, View y) {
  double* targets = &y_[rows_ * outputs_];
  copy(backend, x, row_major(&x_[rows_ * features_], 1, features_));
  copy(backend, y, row_major(targets, 1, outputs_));
  ++rows_;
  for (Index k = 0; k < outputs_; ++k) mean_[k] += (targets[k] - mean_[k]) / static_cast<double>(rows_);
}

ScaledKernel WarmUp::standardize(const Kernel& kernel) const {
  ScaledKernel scaled = ScaledKernel::as_given(kernel, features_);
  scaled.kernel.gamma = comparable_gamma(scaled.kernel, 0.5 / static_cast<double>(features_));
  for (Index k = 0; k < features_; ++k) {
    RunningSpread seen;
    for (Index i = 0; i < rows_; ++i) seen.add(x_[i * features_ + k]);
    scaled.shift[k] = seen.mean;
    // No row is more than sqrt(kRows) deviations from the mean, so a constant's rows are within its slack.
    scaled.scale[k] =
        seen.deviation() * std::sqrt(kRows) > constant_slack(seen.mean) ? 1 / seen.deviation() : 0;
  }
  return scaled;
}

void WarmUp::transfer(StateTransfer& state) {
  state.field("warm_up.rows", rows_, kRows - 1);
  state.field("warm_up.x", x_);
  state.field("warm_up.y", y_);
  state.field("warm_up.mean", mean_);
}

}  // namespace greedy
