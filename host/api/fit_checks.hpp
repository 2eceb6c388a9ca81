// The checks on all the data of a fit. They throw `DataError`.
#pragma once

#include "backend/backend.hpp"
#include "training/settings.hpp"

namespace greedy {

ProblemShape check_shapes(View x, View y, const Auto& options);

/// Refuses NaN and infinity.
void check_rows(Backend& backend, View x, View y, const Auto& options);

}  // namespace greedy
