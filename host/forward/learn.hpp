#pragma once

#include "forward/memory_plan.hpp"
#include "training/task.hpp"

namespace greedy {

/// A whole fit by `forward` or `auto`.
FitResult learn_forward(const Task& task, const ForwardPlan& plan);

/// The ridge solution on the task's given centers, all of them.
FitResult learn_coefficients(const Task& task, const ForwardPlan& plan, const ScaledKernel& kernel);

}  // namespace greedy
