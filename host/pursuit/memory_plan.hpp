// Every decision that depends on the memory budget.
#pragma once

#include <optional>

#include "backend/backend.hpp"
#include "pursuit/settings.hpp"

namespace greedy {

struct ProblemShape {
  Index rows;
  Index features;
  std::optional<Index> given_centers;  ///< Unset if the centers are the rows.
  Index validation_rows;               ///< Besides `rows`.

  [[nodiscard]] Index atoms() const { return given_centers.value_or(rows); }
};

/// The most atoms that one projection will involve.
Index subspace_capacity(const Settings& settings, const ProblemShape& shape);

/// The smallest budget that `reserve_fit` accepts.
double least_fit_bytes(const ProblemShape& shape, Settings settings);

/// Throws `MemoryError`, with the amount needed, if the whole fit cannot run within the budget.
/// If the caller limited nothing, OSGLA's center limit is first lowered to what fits.
void reserve_fit(const Backend& backend, const ProblemShape& shape, Settings& settings);

/// Stores the kernel matrix if it fits beside everything else, and is faster to read than to compute.
Storage choose_storage(const Backend& backend, const ProblemShape& shape, const Settings& settings,
                       bool can_screen);

}  // namespace greedy
