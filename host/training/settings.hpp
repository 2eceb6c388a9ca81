#pragma once

#include <optional>
#include <vector>

#include "greedy/fit.hpp"

namespace greedy {

/// Unless a goal asks for more, forward selection adds no centers to a model this accurate, relative to the
/// target's spread.
inline constexpr double kNegligibleError = 3e-6;

/// The caller's options after they have been checked, with their defaults filled in.
struct Settings {
  Method method;
  Auto options;
  Kernel kernel;
  Index atoms_per_step = 0;  ///< For the paper's methods.
  Index max_iterations = 0;  ///< Likewise.
  std::optional<Index> max_centers;
  /// Stop when the validation error no longer falls, and return the best iterate.
  bool stop_on_validation;
  bool stop_on_stagnation = false;
  std::vector<double> huber_thresholds{};  ///< For the paper's methods, in the targets' units.

  [[nodiscard]] bool is_forward() const { return method == Method::automatic || method == Method::forward; }
  [[nodiscard]] bool orthogonal() const { return method == Method::osgla; }
  [[nodiscard]] bool needs_validation() const { return stop_on_validation || !kernel.has_width(); }
};

struct ProblemShape {
  Index rows;
  Index features;
  Index outputs;
  std::optional<Index> given_centers;  ///< Unset if the centers are the rows.
  Index validation_rows;               ///< Besides `rows`.

  [[nodiscard]] Index atoms() const { return given_centers.value_or(rows); }
};

}  // namespace greedy
