#pragma once

#include "cuda/product_schedule.hpp"
#include "cuda/tile.cuh"

namespace greedy::cuda {

/// One launch of a fused product, and the current block's share of it.
template <class T>
struct ProductJob {
  Points<T> x;
  Points<T> z;
  int features;
  Entries entries;
  Elements<const double> v;
  Elements<double> partials;
  ProductSchedule schedule;
  int launch_step;

  [[nodiscard]] __device__ int first_step() const { return schedule.first_step(launch_step, blockIdx.y); }
  [[nodiscard]] __device__ int end_step() const {
    return schedule.end_step(launch_step, blockIdx.y, blockIdx.x);
  }
  [[nodiscard]] __device__ Index column_tile(int step) const {
    return schedule.column_tile(blockIdx.x, step);
  }

  /// Zero past the end, which is what keeps padding out of the sums.
  [[nodiscard]] __device__ T weight(Index point) const {
    return point < z.count ? static_cast<T>(v[point]) : 0;
  }

  __device__ void add_to_row(Index row, double sum) const {
    if (row < x.count) partials(row, blockIdx.y) += sum;
  }

  /// Where a column's mirrored sum goes, or null if it is not wanted.
  [[nodiscard]] __device__ double* mirror(Index column, int step) const {
    const bool wanted = schedule.mirrors(step) && column < z.count;
    return wanted ? &partials(column, schedule.mirror_slot(launch_step, step)) : nullptr;
  }
};

}  // namespace greedy::cuda
