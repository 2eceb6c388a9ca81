// The search for the kernel, the metric and the first centers, in pilot fits of growing size.
#pragma once

#include <optional>

#include "forward/deformation.hpp"
#include "forward/workbench.hpp"

namespace greedy {

/// What the caller left to the library.
struct Choices {
  Freedom freedom;
  bool family;

  [[nodiscard]] bool any() const {
    return freedom.shape != Shape::fixed || freedom.centers || freedom.ridge || family;
  }
};

struct Tuning {
  Candidate model;  ///< It has centers only if they were free to move, or the fit was cancelled.
  /// If the judge chose `model`, this is what the marginal likelihood chose.
  std::optional<Candidate> rival{};
  bool beats_mean = false;  ///< By the marginal likelihood.
};

Tuning tune(const Workbench& bench, const Candidate& start, const Choices& choices);

}  // namespace greedy
