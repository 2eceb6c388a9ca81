// The fused product for a few features. A block is one warp, so nothing waits at a barrier. Each lane keeps
// whole rows in registers, and columns pass by through shared memory, 32 at a time.
#pragma once

#include "cuda/product_job.cuh"

namespace greedy::cuda {

template <class T>
struct Narrow {
  static constexpr int kRowsPerLane = 32 / sizeof(T);
  static constexpr int kPoints = kWarp * kRowsPerLane;
  static_assert(kPoints <= kLongestSingleSum);
};

/// Resident blocks per multiprocessor: as many as leave room for the rows in registers, without spills.
constexpr int narrow_blocks(int features) { return features <= 5 ? 12 : 8; }

/// Zero in the features that it lacks, and past the end.
template <class T, int kFeatures>
struct WeightedPoint {
  T coordinates[kFeatures];
  T bias;
  T weight;

  __device__ __forceinline__ void load(const ProductJob<T>& job, const Points<T>& points, Index index) {
    const bool present = index < points.count;
#pragma unroll
    for (int k = 0; k < kFeatures; ++k) {
      coordinates[k] = present && k < job.features ? points.values(index, k) : 0;
    }
    bias = present ? points.values(index, job.features) : 0;
    weight = job.weight(index);
  }
};

/// A warp's worth of points, laid out so that any permutation of lanes reads them without bank conflicts.
template <class T, int kFeatures>
struct StagedPoints {
  T coordinates[kFeatures][kWarp];
  T bias[kWarp];
  T weight[kWarp];

  __device__ __forceinline__ void put(int slot, const WeightedPoint<T, kFeatures>& point) {
#pragma unroll
    for (int k = 0; k < kFeatures; ++k) coordinates[k][slot] = point.coordinates[k];
    bias[slot] = point.bias;
    weight[slot] = point.weight;
  }
};

/// Adds 32 staged columns to the lane's row sums, and returns the sum over the warp's rows of column `lane`.
///
/// For that mirrored sum, the lanes visit the columns in rotation and hand each running sum on to the lane
/// that visits its column next: one shuffle per column, where a reduction across the warp would take five.
template <bool kMirror, class T, int kFeatures, int kRows, class KernelFormula>
__device__ __forceinline__ T visit_columns(const KernelFormula& formula,
                                           const WeightedPoint<T, kFeatures> (&rows)[kRows],
                                           const StagedPoints<T, kFeatures>& columns, T (&row_sums)[kRows]) {
  const int lane = thread_rank();
  T column_sum = 0;
// In double one turn is long enough to hide its loads, and more would spill.
#pragma unroll(sizeof(T) == sizeof(float) ? 4 : 1)

  for (int turn = 0; turn < kWarp; ++turn) {
    const int slot = kMirror ? (lane + turn) % kWarp : turn;
#pragma unroll
    for (int i = 0; i < kRows; ++i) {
      T sum = formula.start(rows[i].bias, columns.bias[slot]);
#pragma unroll
      for (int k = 0; k < kFeatures; ++k) {
        sum = formula.step(sum, rows[i].coordinates[k], columns.coordinates[k][slot]);
      }
      const T value = formula.value(sum);
      row_sums[i] += value * columns.weight[slot];
      if (kMirror) column_sum += value * rows[i].weight;
    }
    if (kMirror) column_sum = __shfl_sync(kAllLanes, column_sum, (lane + 1) % kWarp);
  }
  return column_sum;
}

template <class T, int kFeatures, bool kMirror, class KernelFormula>
__global__ void __launch_bounds__(kWarp, narrow_blocks(kFeatures))
    narrow_product_kernel(KernelFormula formula, ProductJob<T> job) {
  constexpr int kRows = Narrow<T>::kRowsPerLane;
  constexpr int kPoints = Narrow<T>::kPoints;
  auto& staged = shared<StagedPoints<T, kFeatures>>();
  const int lane = thread_rank();
  const Index first_row = Index{blockIdx.x} * kPoints + lane;

  WeightedPoint<T, kFeatures> rows[kRows];
#pragma unroll
  for (int i = 0; i < kRows; ++i) rows[i].load(job, job.x, first_row + i * kWarp);

  for (int step = job.first_step(); step < job.end_step(); ++step) {
    const Index first = job.column_tile(step) * kPoints;
    const Index end = std::min(first + kPoints, job.z.count);
    T row_sums[kRows] = {};
    WeightedPoint<T, kFeatures> next;
    next.load(job, job.z, first + lane);
    for (Index start = first; start < end; start += kWarp) {
      __syncwarp();
      staged.put(lane, next);
      __syncwarp();
      // Both loads are in flight while the columns are visited.
      if (start + kWarp < end) next.load(job, job.z, start + kWarp + lane);
      double* mirror = kMirror ? job.mirror(start + lane, step) : nullptr;
      const double earlier = mirror != nullptr ? *mirror : 0;

      const T column_sum = visit_columns<kMirror>(formula, rows, staged, row_sums);
      if (mirror != nullptr) *mirror = earlier + column_sum;
    }
#pragma unroll
    for (int i = 0; i < kRows; ++i) job.add_to_row(first_row + i * kWarp, row_sums[i]);
  }
}

}  // namespace greedy::cuda
