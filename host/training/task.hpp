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

  /// Builds the model, and fills in the parts of the summary that do not depend on the method. `sample` is
  /// what the expansion's sources refer to, unless the centers were given.
  [[nodiscard]] FitResult finish(Expansion expansion, const StoredSample& sample, Bounds bounds,
                                 Summary summary) const;
};

}  // namespace greedy
