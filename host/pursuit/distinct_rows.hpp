#pragma once

#include <cstdint>

#include "backend/buffer.hpp"

namespace greedy {

/// A random order of the rows, to be cut into validation and training rows.
///
/// Equal rows are neighbors, so that a few accidental repeats fall on one side and cannot reward overfitting.
/// But if most rows are repeats, as with categories or replicated experiments, new rows will be repeats too,
/// and holding out a whole group would hide it from the fit. Then each row is placed on its own.
Buffer<Index> shuffle_rows(Backend& backend, Matrix<const double> x, std::uint64_t seed);

/// 1 for the first of each set of equal rows, and 0 for its repeats.
Buffer<double> mark_distinct_rows(Backend& backend, Matrix<const double> x);

}  // namespace greedy
