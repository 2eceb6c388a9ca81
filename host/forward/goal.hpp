#pragma once

#include "forward/growth.hpp"
#include "forward/workbench.hpp"

namespace greedy {

/// Grows until the solution on all rows meets the caller's `max_error` or `tolerance` on all rows, or a limit
/// is met. If the ridge is free and stands in the way, it is dropped.
Growth reach_goal(const Workbench& bench, const Candidate& start, GrowthLimits limits, bool ridge_is_free);

}  // namespace greedy
