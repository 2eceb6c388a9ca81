#include "pursuit/distinct_rows.hpp"

#include <algorithm>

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

}  // namespace

Buffer<Index> shuffle_rows(Backend& backend, Matrix<const double> x, std::uint64_t seed,
                           std::initializer_list<Index> heads) {
  Buffer<Index> order = order_by_content(backend, x, seed);
  const Buffer<double> distinct(backend, x.rows());
  gather_rows(backend, mark_in_order(backend, x, order), order, distinct);
  const auto crowded = [&](Index rows) {
    return 3 * backend.reduce(rows, reductions::Moments{distinct}).first < 2 * static_cast<double>(rows);
  };
  if (std::ranges::none_of(heads, crowded)) return order;
  return order_by(backend, x.rows(), [&](Vector<double> keys) { return maps::RandomKeys{seed, keys}; });
}

Buffer<double> mark_distinct_rows(Backend& backend, Matrix<const double> x) {
  return mark_in_order(backend, x, order_by_content(backend, x, 0));
}

}  // namespace greedy
