#pragma once

#include <optional>

#include "greedy/fit.hpp"

namespace greedy {

/// The caller's options after they have been checked, with their defaults filled in.
struct Settings {
  Method method;
  Rpsgla options;
  Index atoms_per_step;
  Index max_iterations;
  std::optional<Index> max_centers;
  /// Stop when the validation error no longer falls, and return the best iterate.
  bool stop_on_validation;
  bool stop_on_stagnation;

  [[nodiscard]] bool orthogonal() const { return method == Method::osgla; }
  [[nodiscard]] bool needs_validation() const { return stop_on_validation || !options.kernel.gamma; }
};

}  // namespace greedy
