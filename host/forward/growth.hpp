// Forward selection, from a candidate until a stopping rule holds.
#pragma once

#include <functional>
#include <optional>

#include "forward/candidate.hpp"
#include "forward/judge.hpp"
#include "training/task.hpp"

namespace greedy {

struct GrowthLimits {
  Index centers;
  std::optional<Index> iterations{};
  std::optional<Index> atoms_per_step{};
  const Judge* judge = nullptr;
  /// If set, keep only the centers that help, on the judge's rows or else in the objective, and stop once the
  /// scaled root mean square error over all rows is down to this.
  std::optional<double> negligible_error{};
  /// Asked before each step, with the errors on the sample and a function that returns the fit.
  std::function<std::optional<StopReason>(const Errors&, const std::function<Expansion()>&)> goal{};
};

struct Growth {
  Candidate model;
  StopReason stop_reason;
  double error = HUGE_VAL;           ///< The judge's scaled mean square.
  std::vector<Iteration> surplus{};  ///< The steps past the returned model.
};

Growth grow(const Task& task, const Sample& sample, const Candidate& start, const GrowthLimits& limits);

}  // namespace greedy
