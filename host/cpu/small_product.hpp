#pragma once

#include "backend/backend.hpp"

namespace greedy::cpu {

inline constexpr Index kLeastSmallProductRows = 8;
inline constexpr Index kLargestSmallProductDepth = 128;

/// `Backend::multiply` within those limits, on one thread.
void multiply_small(const Product<double>& product);

}  // namespace greedy::cpu
