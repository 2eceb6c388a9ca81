#pragma once

#include "forward/growth.hpp"
#include "forward/tuning.hpp"

namespace greedy {

/// Grows until the solution on all rows meets the caller's `max_error` or `tolerance` on all rows, or a limit
/// is met. If the ridge is free and stands in the way, it is dropped, and a free kernel may become rougher or
/// narrower.
Growth reach_goal(const Workbench& bench, Candidate start, GrowthLimits limits, const Choices& choices);

}  // namespace greedy
