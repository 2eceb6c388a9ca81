// How forward selection divides the memory budget.
#pragma once

#include "backend/backend.hpp"
#include "training/settings.hpp"

namespace greedy {

/// Pilots may have this many centers, however few the model may have.
inline constexpr Index kLeastPilotCenters = 32;

struct ForwardPlan {
  Index centers;
  Index sample_rows;     ///< Kept on the backend. The others only stream through it, for the last solve.
  Index selection_rows;  ///< Of those, how many the centers are chosen on.
};

/// The smallest budget that `plan_forward` accepts.
double least_forward_bytes(const ProblemShape& shape, const Settings& settings);

/// Throws `MemoryError`, with the amount needed, if the fit cannot run within the budget. A center limit that
/// the caller did not set is first lowered to what fits.
ForwardPlan plan_forward(const Backend& backend, const ProblemShape& shape, const Settings& settings);

}  // namespace greedy
