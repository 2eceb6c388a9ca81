#pragma once

#include "sparse/atoms.hpp"
#include "sparse/settings.hpp"

namespace greedy {

/// RPSGA(co) on the caller's objective.
SparseMinimum find_minimum(Backend& backend, UnitColumns atoms, const ConvexObjective& objective,
                           const SparseSettings& settings);

}  // namespace greedy
