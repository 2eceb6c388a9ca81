#pragma once

#include <cstdint>

#include "backend/buffer.hpp"

namespace greedy {

/// A random order of the rows in which equal rows are neighbors, the earliest first.
Buffer<Index> shuffle_by_content(Backend& backend, Matrix<const double> x, std::uint64_t seed);

/// 1 for the first of each set of equal rows, and 0 for its repeats.
Buffer<double> mark_distinct_rows(Backend& backend, Matrix<const double> x);

}  // namespace greedy
