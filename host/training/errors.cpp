#include "training/errors.hpp"

#include <algorithm>
#include <cmath>

#include "backend/transfer.hpp"

namespace greedy {

ErrorMeter::ErrorMeter(Backend& backend, const TargetScale& scale, const Bounds& bounds,
                       std::span<const RowLoss> losses)
    : backend_(backend),
      loss_(losses.empty() ? Loss::squared : losses[0].kind),
      largest_unit_(std::ranges::max(scale.unit)) {
  std::vector<double> frame;
  for (std::size_t k = 0; k < scale.unit.size(); ++k) {
    const auto scaled = [&](double bound) { return (bound - scale.intercept[k]) / scale.unit[k]; };
    frame.insert(frame.end(), {scaled(bounds.lower[k]), scaled(bounds.upper[k]),
                               scale.unit[k] / largest_unit_, losses.empty() ? 0 : losses[k].parameter});
  }
  frame_ = import_rows(backend, frame, 4);
}

Errors ErrorMeter::measure(const Sample& sample, Matrix<const double> values) const {
  return average(sum(sample, values), total_weight(backend_, sample));
}

Errors ErrorMeter::measure(const Rows& rows, const Expansion& expansion) const {
  Tally sums{};
  rows.for_each_batch(
      [&](const Sample& batch) { sums.add(sum(batch, predict(backend_, expansion, batch))); });
  return average(sums, static_cast<double>(rows.count()));
}

Tally ErrorMeter::sum(const Sample& sample, Matrix<const double> values) const {
  return backend_.reduce(
      sample.rows(),
      reductions::TruncatedError{sample.y, values, sample.outputs(), sample.root_weights, frame_.column(0),
                                 frame_.column(1), frame_.column(2), loss_, frame_.column(3)});
}

Errors ErrorMeter::average(const Tally& sums, double weight) const {
  const double count = weight * static_cast<double>(frame_.rows());
  return {sums.first / count, largest_unit_ * std::sqrt(sums.second / count), largest_unit_ * sums.largest};
}

}  // namespace greedy
