#include "training/task.hpp"

#include <utility>

namespace greedy {

FitResult Task::finish(Expansion expansion, const StoredSample& sample, Bounds bounds,
                       Summary summary) const {
  summary.method = settings.method;
  summary.device = backend.traits().device;
  summary.max_centers = settings.max_centers;
  if (monitor.cancelled()) summary.stop_reason = StopReason::cancelled;
  // Evaluated afresh, so that the figure is the returned model's and not the loop's belief.
  const Errors errors = ErrorMeter(backend, rows.scale(), bounds).measure(rows, expansion);
  summary.train_rmse = errors.rmse;
  summary.train_max_error = errors.largest;
  summary.tuning_seconds = monitor.tuning_seconds();
  summary.center_indices = expansion.sources;
  for (Index& index : summary.center_indices) {
    if (!given_centers && index != kMovedCenter) index = sample.position(index);
  }
  return {make_model(std::move(expansion), rows.scale(), std::move(bounds)), std::move(summary)};
}

}  // namespace greedy
