// Every decision of the paper's methods that depends on the memory budget.
#pragma once

#include <optional>

#include "backend/backend.hpp"
#include "training/settings.hpp"

namespace greedy {

/// The most atoms that one projection will involve.
Index subspace_capacity(const Settings& settings, const ProblemShape& shape);

/// The smallest budget that `reserve_fit` accepts.
double least_fit_bytes(ProblemShape shape, Settings settings);

/// Throws `MemoryError`, with the amount needed, if the whole fit cannot run within the budget.
/// If the caller limited nothing, OSGLA's center limit is first lowered to what fits. Returns the rows to
/// choose centers on: all of them, or as many as fit if a refit will stream the rest.
Index reserve_fit(const Backend& backend, ProblemShape shape, Settings& settings);

/// The lowest precision in which scores can be estimated with a useful bound.
enum class Screening { none, single, half };

/// Stores the kernel matrix if it fits beside everything else, and is faster to read than to compute.
Storage choose_storage(const Backend& backend, const ProblemShape& shape, const Settings& settings,
                       Screening screening);

}  // namespace greedy
