#pragma once

#include <functional>
#include <optional>
#include <span>

#include "greedy/view.hpp"

namespace greedy {

/// Writes its gradient at a point and returns its value, which may be infinite, or nothing to end the search.
using Objective =
    std::function<std::optional<double>(std::span<const double> point, std::span<double> gradient)>;

/// L-BFGS from the origin. The objective sees every point, and keeps what it needs of the best.
void minimize(Index size, const Objective& objective);

}  // namespace greedy
