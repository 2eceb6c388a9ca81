#pragma once

#include <algorithm>

#include "backend/buffer.hpp"

namespace greedy {

/// Calls use(first row, first column, values) on blocks of K that fit the cache and the budget. In single
/// precision, their rows are short enough to sum.
template <class T, class Use>
void for_each_block(Backend& backend, const Pairs<T>& pairs, Use use) {
  const Index bytes = std::min(backend.traits().cache_bytes + (1 << 20), backend.available_bytes() / 4);
  const Index entries = std::max<Index>(bytes / kSizeOf<T>, 1);
  const Index least_width = std::min(kLongestSingleSum, pairs.z.rows());
  const Index height = std::clamp<Index>(entries / least_width, 1, pairs.x.rows());
  const Index width = std::min(entries / height, std::is_same_v<T, float> ? least_width : pairs.z.rows());
  const Buffer<T> room(backend, height, width);
  for (Index row = 0; row < pairs.x.rows(); row += height) {
    for (Index column = 0; column < pairs.z.rows(); column += width) {
      backend.check_interrupt();
      const Index rows = std::min(height, pairs.x.rows() - row);
      const Index columns = std::min(width, pairs.z.rows() - column);
      const Matrix<T> values = room.head(rows).column_range(0, columns);
      backend.kernel_block({pairs.form, pairs.x.row_range(row, rows), pairs.z.row_range(column, columns)},
                           values);
      use(row, column, values);
    }
  }
}

}  // namespace greedy
