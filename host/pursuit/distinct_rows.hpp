#pragma once

#include <cstdint>
#include <initializer_list>

#include "backend/buffer.hpp"

namespace greedy {

/// A random order of the rows, whose `heads`, given by their lengths, will stand in for all of them.
///
/// Equal rows are neighbors, so that a few accidental repeats fall on one side of a cut and cannot reward
/// overfitting. But large groups, as from categories or replicated experiments, would crowd the other rows
/// out of a head, or be hidden from the fit. If a head is a third repeats, each row is placed on its own.
Buffer<Index> shuffle_rows(Backend& backend, Matrix<const double> x, std::uint64_t seed,
                           std::initializer_list<Index> heads);

/// 1 for the first of each set of equal rows, and 0 for its repeats.
Buffer<double> mark_distinct_rows(Backend& backend, Matrix<const double> x);

}  // namespace greedy
