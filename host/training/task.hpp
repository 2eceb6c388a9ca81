#pragma once

#include "training/errors.hpp"
#include "training/monitor.hpp"
#include "training/settings.hpp"

namespace greedy {

/// What every method is given.
struct Task {
  Backend& backend;
  const Rows& rows;
  std::optional<RowViews> validation;
  std::optional<Matrix<const double>> given_centers;
  const Settings& settings;
  Monitor& monitor;

  /// Throws `DataError` unless each output has two values, in the training and validation rows together.
  void check_labels() const;
  /// Returns false once the caller has cancelled.
  bool report(Iteration& iteration) const;
  /// One for each output.
  [[nodiscard]] std::vector<RowLoss> losses() const;
  /// What turns an expansion's values into predictions. It is the targets' scale, unless they are labels.
  [[nodiscard]] TargetScale value_scale() const;
  /// For the caller's loss.
  [[nodiscard]] ErrorMeter meter(const Bounds& bounds) const {
    return {backend, value_scale(), bounds, losses()};
  }
  /// For the squared loss, without truncation.
  [[nodiscard]] ErrorMeter plain_meter() const {
    return {backend, rows.scale(), Bounds::none(rows.outputs())};
  }

  /// Builds the model, and fills in the parts of the summary that do not depend on the method. `sample` is
  /// what the expansion's sources refer to, unless the centers were given.
  [[nodiscard]] FitResult finish(Expansion expansion, const StoredSample& sample, Bounds bounds,
                                 Summary summary) const;
};

}  // namespace greedy
