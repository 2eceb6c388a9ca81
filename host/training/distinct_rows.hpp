// Equal rows: finding them, merging them, and keeping them on one side of a split.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "training/sample.hpp"

namespace greedy {

/// A random order of the rows, whose `heads`, given by their lengths, will stand in for all of them.
///
/// Equal rows are neighbors, so that a few accidental repeats fall on one side of a cut and cannot reward
/// overfitting. But large groups, as from categories or replicated experiments, would crowd the other rows
/// out of a head, or be hidden from the fit. If a head is a third repeats, each row is placed on its own.
std::vector<Index> shuffle_rows(Backend& backend, Matrix<const double> x, std::uint64_t seed,
                                std::initializer_list<Index> heads);

/// The sample in a random order, with rows that are equal in x and y merged into one of their total weight.
/// Such a copy says nothing about how well a model generalizes. But if there are only a few levels,
/// each seen many times, the next row will be one of them too, and nothing is merged.
StoredSample merge_and_shuffle(Backend& backend, const StoredSample& sample, std::uint64_t seed);

/// 1 for the first of each set of equal rows, and 0 for its repeats.
Buffer<double> mark_distinct_rows(Backend& backend, Matrix<const double> x);

/// A seventh of the rows and at most 2,000; none if they would be too few to judge by.
constexpr Index rows_to_hold_out(Index rows) { return rows < 21 ? 0 : std::min<Index>(rows / 7, 2000); }

}  // namespace greedy
