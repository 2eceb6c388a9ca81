#include "training/task.hpp"

#include <cmath>
#include <string>
#include <utility>

#include "greedy/error.hpp"

namespace greedy {

bool Task::report(Iteration& iteration) const {
  backend.check_interrupt();
  return monitor.report(iteration);
}

void Task::check_labels() const {
  const TargetScale& scale = rows.scale();
  const auto refuse = [&](Index output, const std::string& problem) {
    const std::string which =
        rows.outputs() == 1 ? "" : "output " + std::to_string(output) + " (counted from 0) of ";
    throw DataError("the logistic loss needs two labels, but " + which + problem);
  };
  for (Index k = 0; k < rows.outputs(); ++k) {
    if (!(scale.least[k] < scale.intercept[k] && scale.intercept[k] < scale.greatest[k]))
      refuse(k, "y has only one");
  }
  const auto check = [&](const Sample& batch, const char* problem) {
    for (Index k = 0; k < rows.outputs(); ++k) {
      const double low = (scale.least[k] - scale.intercept[k]) / scale.unit[k];
      const double high = (scale.greatest[k] - scale.intercept[k]) / scale.unit[k];
      const reductions::CountOtherLabels others{batch.y.column(k), low, high, 1e-12 * (high - low)};
      if (backend.reduce(batch.rows(), others).first > 0) refuse(k, problem);
    }
  };
  rows.for_each_batch([&](const Sample& batch) { check(batch, "y has more"); });
  if (validation)
    rows.for_each_batch_of(*validation,
                           [&](const Sample& batch) { check(batch, "validation y has others"); });
}

std::vector<RowLoss> Task::losses() const {
  const TargetScale& scale = rows.scale();
  std::vector losses(rows.outputs(), RowLoss{settings.options.loss});
  for (Index k = 0; RowLoss& loss : losses) {
    if (loss.kind == Loss::huber) loss.parameter = settings.huber_thresholds[k] / scale.unit[k];
    if (loss.kind == Loss::logistic && settings.options.fit_intercept) {
      loss.parameter =
          std::log((scale.intercept[k] - scale.least[k]) / (scale.greatest[k] - scale.intercept[k]));
    }
    ++k;
  }
  return losses;
}

TargetScale Task::value_scale() const {
  TargetScale scale = rows.scale();
  if (settings.options.loss != Loss::logistic) return scale;
  for (Index k = 0; const RowLoss& loss : losses()) {
    scale.intercept[k] = loss.parameter;
    scale.unit[k++] = 1;
  }
  return scale;
}

FitResult Task::finish(Expansion expansion, const StoredSample& sample, Bounds bounds,
                       Summary summary) const {
  summary.method = settings.method;
  summary.device = backend.traits().device;
  if (monitor.cancelled()) summary.stop_reason = StopReason::cancelled;
  // Evaluated afresh, so that the figure is the returned model's and not the loop's belief.
  const Errors errors = meter(bounds).measure(rows, expansion);
  summary.train_rmse = errors.rmse;
  summary.train_max_error = errors.largest;
  summary.tuning_seconds = monitor.tuning_seconds();
  summary.center_indices = expansion.sources;
  for (Index& index : summary.center_indices) {
    if (!given_centers && index != kMovedCenter) index = sample.position(index);
  }
  ModelParameters model = make_parameters(std::move(expansion), value_scale(), std::move(bounds));
  for (Index k = 0; k < rows.outputs() && settings.options.loss == Loss::logistic; ++k) {
    model.labels.insert(model.labels.end(), {rows.scale().least[k], rows.scale().greatest[k]});
    summary.train_log_loss = errors.scaled_square / 2;
  }
  return {Model(std::move(model)), std::move(summary)};
}

}  // namespace greedy
