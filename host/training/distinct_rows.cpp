#include "training/distinct_rows.hpp"

#include <algorithm>
#include <cmath>

#include "backend/transfer.hpp"

namespace greedy {
namespace {

/// The rows in the order of the keys that make_keys(vector) fills in; ties keep their order.
template <class MakeKeys>
Buffer<Index> order_by(Backend& backend, Index rows, MakeKeys make_keys) {
  const Buffer<double> keys(backend, rows);
  const Buffer<double> sorted_keys(backend, rows);
  Buffer<Index> order(backend, rows);
  backend.for_each(rows, 1, make_keys(keys));
  backend.top(keys, order, sorted_keys);
  return order;
}

Buffer<Index> order_by_content(Backend& backend, Matrix<const double> x, std::uint64_t seed) {
  return order_by(backend, x.rows(),
                  [&](Vector<double> keys) { return maps::HashRows{x, x.columns(), seed, keys}; });
}

Buffer<double> mark_in_order(Backend& backend, Matrix<const double> x, Vector<const Index> order) {
  Buffer<double> distinct(backend, x.rows());
  backend.for_each(x.rows(), 1, maps::MarkDistinct{x, x.columns(), order, distinct});
  return distinct;
}

/// The same marks, listed in that order.
Buffer<double> marks_along(Backend& backend, Matrix<const double> x, Vector<const Index> order) {
  Buffer<double> distinct(backend, x.rows());
  gather_rows(backend, mark_in_order(backend, x, order), order, distinct);
  return distinct;
}

std::vector<Index> random_order(Backend& backend, Index rows, std::uint64_t seed) {
  return download(backend,
                  order_by(backend, rows, [&](Vector<double> keys) { return maps::RandomKeys{seed, keys}; }));
}

/// Whether `count` distinct rows look like all the levels that there are: few, each seen many times, and not
/// scattered points, which have values of their own in several features.
bool are_levels(Backend& backend, Matrix<const double> x, Index count) {
  constexpr Index kMostLevels = 100;
  constexpr Index kLeastScatteredPoints = 10;
  if (count >= kMostLevels || 4 * count > x.rows()) return false;
  Index continuous = 0;
  for (Index k = 0; count >= kLeastScatteredPoints && k < x.columns() && continuous < 2; ++k) {
    const Buffer<double> distinct = mark_distinct_rows(backend, x.column(k));
    if (2 * backend.reduce(x.rows(), reductions::Moments{distinct}).first > static_cast<double>(count))
      ++continuous;
  }
  return continuous < 2;
}

}  // namespace

std::vector<Index> shuffle_rows(Backend& backend, Matrix<const double> x, std::uint64_t seed,
                                std::initializer_list<Index> heads) {
  const Buffer<Index> by_content = order_by_content(backend, x, seed);
  const std::vector<double> distinct = download(backend, marks_along(backend, x, by_content));
  const std::vector<Index> neighbors = download(backend, by_content);
  std::vector<Index> group_start(x.rows(), -1);  // In `neighbors`, for the first of some equal rows.
  for (Index i = 0; i < x.rows(); ++i) {
    if (distinct[i] == 1) group_start[neighbors[i]] = i;
  }

  // Groups go where their first row would. That depends on positions alone, and not on the data's units.
  std::vector<Index> plain = random_order(backend, x.rows(), seed);
  std::vector<Index> grouped;
  for (const Index row : plain) {
    for (Index i = group_start[row]; i >= 0 && i < x.rows() && (i == group_start[row] || distinct[i] != 1);
         ++i) {
      grouped.push_back(neighbors[i]);
    }
  }
  const auto crowded = [&](Index rows) {
    return 3 * std::count_if(grouped.begin(), grouped.begin() + rows,
                             [&](Index row) { return group_start[row] >= 0; }) <
           2 * rows;
  };
  return std::ranges::any_of(heads, crowded) ? plain : grouped;
}

StoredSample merge_and_shuffle(Backend& backend, const StoredSample& sample, std::uint64_t seed) {
  const Buffer<Index> by_content = order_by_content(backend, sample.x_and_y(), seed);
  const std::vector<double> distinct = download(backend, marks_along(backend, sample.x_and_y(), by_content));
  const Index count = std::ranges::count(distinct, 1);
  // This order depends on positions alone, so the split does not change with the units of the data.
  std::vector<Index> order = random_order(backend, sample.rows(), seed);
  if (count == sample.rows() || are_levels(backend, sample.x, count)) return sample.pick(backend, order);

  const std::vector<Index> neighbors = download(backend, by_content);
  const std::vector<double> own =
      sample.weighted() ? download(backend, sample.root_weights) : std::vector(sample.rows(), 1.0);
  std::vector<double> merged(sample.rows(), -1);  // Stays negative for a repeat.
  for (Index i = 0, first = 0; i < sample.rows(); ++i) {
    if (distinct[i] == 1) merged[first = neighbors[i]] = 0;
    merged[first] = std::hypot(merged[first], own[neighbors[i]]);
  }
  std::erase_if(order, [&](Index row) { return merged[row] < 0; });
  std::vector<double> root_weights(order.size());
  std::ranges::transform(order, root_weights.begin(), [&](Index row) { return merged[row]; });
  return sample.pick(backend, order, root_weights);
}

Buffer<double> mark_distinct_rows(Backend& backend, Matrix<const double> x) {
  return mark_in_order(backend, x, order_by_content(backend, x, 0));
}

}  // namespace greedy
