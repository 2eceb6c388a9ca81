// One run of the greedy loop with a fixed kernel, from f = 0 until a stopping rule holds.
#pragma once

#include <vector>

#include "pursuit/kernel_pursuit.hpp"
#include "training/task.hpp"

namespace greedy {

struct Pass {
  ScaledKernel kernel;
  Combination terms;  ///< In units of `TargetScale::unit`.
  Index iterations;
  StopReason stop_reason;
  Storage storage;
  Index double_sweeps;
  double validation_error;  ///< The scaled mean square of `terms`, if the problem has validation rows.
  std::vector<Iteration> history;
};

Pass run_pass(const Task& task, const Problem& problem, const ScaledKernel& kernel, const ErrorMeter& meter);

}  // namespace greedy
