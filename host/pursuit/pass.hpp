// One run of the greedy loop with a fixed kernel, from f = 0 until a stopping rule holds.
#pragma once

#include <functional>
#include <vector>

#include "pursuit/kernel_pursuit.hpp"
#include "pursuit/scaling.hpp"

namespace greedy {

struct Pass {
  ScaledKernel kernel;
  Combination terms;  ///< In units of `TargetScale::unit`.
  Index iterations;
  StopReason stop_reason;
  Storage storage;
  Index double_sweeps;
  double validation_rmse;  ///< Of `terms`, if the problem has validation rows.
  std::vector<Iteration> history;
};

/// Called after each iteration, and may complete its record. Returns false to cancel.
using Observer = std::function<bool(Iteration&)>;

/// The problem's targets are already scaled by `scale`.
Pass run_pass(Backend& backend, const Problem& problem, const ScaledKernel& kernel, const TargetScale& scale,
              const Settings& settings, const Observer& observe);

}  // namespace greedy
