#include "pursuit/distinct_rows.hpp"

namespace greedy {

Buffer<Index> shuffle_by_content(Backend& backend, Matrix<const double> x, std::uint64_t seed) {
  const Buffer<double> keys(backend, x.rows());
  const Buffer<double> sorted_keys(backend, x.rows());
  Buffer<Index> order(backend, x.rows());
  backend.for_each(x.rows(), 1, maps::HashRows{x, x.columns(), seed, keys});
  backend.top(keys, order, sorted_keys);
  return order;
}

Buffer<double> mark_distinct_rows(Backend& backend, Matrix<const double> x) {
  const Buffer<Index> order = shuffle_by_content(backend, x, 0);
  Buffer<double> distinct(backend, x.rows());
  backend.for_each(x.rows(), 1, maps::MarkDistinct{x, x.columns(), order, distinct});
  return distinct;
}

}  // namespace greedy
