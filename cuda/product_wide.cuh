// The fused product for many features: the register tiles of "cuda/tile.cuh", summed and never stored.
#pragma once

#include "cuda/formulas.cuh"
#include "cuda/product_job.cuh"

namespace greedy::cuda {

/// Side 0 is the tile's rows and side 1 its columns.
template <class T>
struct TileSums {
  using Block = Tile<T>;
  static_assert(Block::kPoints <= kLongestSingleSum);

  /// The spare packet shifts the banks from line to line, for threads that store to different lines at once.
  struct PaddedLine {
    typename Block::Line line;
    Packet<T, Block::kWidth> spare;
  };

  typename Block::Line weights[2];
  double row_totals[Block::kPoints];  ///< Here, because the tile leaves no registers to spare.
  PaddedLine parts[2][Block::kSide];  ///< [side][the group, on the other side, that contributes]

  /// Stores the thread's sums for its rows (side 0) or columns (side 1), weighted by the other side.
  template <int kSide>
  __device__ __forceinline__ void contribute(Block& tile) {
    const int own_group = kSide == 0 ? Block::row_group() : Block::column_group();
    const int other_group = kSide == 0 ? Block::column_group() : Block::row_group();
    T other_weights[Block::kOwned];
    Block::read(weights[1 - kSide], other_group, other_weights);
    Packet<T, Block::kWidth> halves[2] = {};
    tile.for_each([&](T& value, int i, int j) {
      const int own = kSide == 0 ? i : j;
      halves[own / Block::kWidth].values[own % Block::kWidth] += value * other_weights[kSide == 0 ? j : i];
    });
    parts[kSide][other_group].line[own_group] = halves[0];
    parts[kSide][other_group].line[Block::kSide + own_group] = halves[1];
  }

  __device__ T total(int side, int point) {
    T sum = 0;
#pragma unroll
    for (int group = 0; group < Block::kSide; ++group) sum += Block::at(parts[side][group].line, point);
    return sum;
  }
};

/// Resident blocks per multiprocessor. With two, Wendland's loop over its degree would spill registers.
template <class KernelFormula>
inline constexpr int kWideBlocks =
    std::is_same_v<decltype(KernelFormula::profile), Wendland<DeviceMath<float>>> ? 1 : 2;

template <class T, bool kMirror, class KernelFormula>
__global__ void __launch_bounds__(Tile<T>::kThreads, kWideBlocks<KernelFormula>)
    wide_product_kernel(KernelFormula formula, ProductJob<T> job) {
  using Block = Tile<T>;
  auto& sums = shared<TileSums<T>>();
  const Index first_row = Index{blockIdx.x} * Block::kPoints;
  // One thread looks after each row of the tile, and one after each column.
  const int side = thread_rank() / Block::kPoints;
  const int point = thread_rank() % Block::kPoints;
  if (kMirror && side == 0) Block::at(sums.weights[0], point) = job.weight(first_row + point);

  if (side == 0) sums.row_totals[point] = 0;

  for (int step = job.first_step(); step < job.end_step(); ++step) {
    const Index first_column = job.column_tile(step) * Block::kPoints;
    if (side == 1) Block::at(sums.weights[1], point) = job.weight(first_column + point);

    Block tile;
    tile.evaluate(formula, job.x, first_row, job.z, first_column, job.features);
    if (job.entries == Entries::squared) tile.for_each([](T& value, int, int) { value *= value; });
    sums.template contribute<0>(tile);
    if (kMirror) sums.template contribute<1>(tile);
    __syncthreads();

    if (side == 0) sums.row_totals[point] += sums.total(0, point);
    if (kMirror && side == 1) {
      if (double* mirror = job.mirror(first_column + point, step)) *mirror += sums.total(1, point);
    }
  }
  if (side == 0) job.add_to_row(first_row + point, sums.row_totals[point]);
}

}  // namespace greedy::cuda
