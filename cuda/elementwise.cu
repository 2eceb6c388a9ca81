// Maps and reductions over the functors of "backend/maps.hpp" and "backend/reductions.hpp".
#include <algorithm>
#include <array>

#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarp;
/// Few enough tallies for the host to add, which saves a launch.
constexpr Index kMostTallies = 512;

template <class Functor>
__global__ void __launch_bounds__(kThreads, 4) map_kernel(Index rows, Index columns, Functor map) {
  for (Index j = blockIdx.y; j < columns; j += gridDim.y) {
    for (Index i = grid_rank(); i < rows; i += grid_size()) map(i, j);
  }
}

__device__ Tally warp_total(Tally tally) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    tally.add({__shfl_xor_sync(kAllLanes, tally.first, distance),
               __shfl_xor_sync(kAllLanes, tally.second, distance),
               __shfl_xor_sync(kAllLanes, tally.largest, distance)});
  }
  return tally;
}

template <class Functor>
__global__ void __launch_bounds__(kThreads, 4)
    reduce_kernel(Index rows, Functor reduction, Tally* block_totals) {
  Tally tally{};
  for (Index i = grid_rank(); i < rows; i += grid_size()) tally.add(reduction(i));
  tally = warp_total(tally);

  auto& warp_totals = shared<Tally[kWarps]>();
  if (thread_rank() % kWarp == 0) warp_totals[thread_rank() / kWarp] = tally;
  __syncthreads();
  if (thread_rank() != 0) return;
  for (int warp = 1; warp < kWarps; ++warp) tally.add(warp_totals[warp]);
  block_totals[blockIdx.x] = tally;
}

/// A block sums 32 rows. Its warps share out the columns, of which a short output may have thousands.
__global__ void __launch_bounds__(kThreads)
    sum_partials_kernel(Elements<const double> partials, Index rows, Index columns, Elements<double> out) {
  const int lane = thread_rank() % kWarp;
  const int warp = thread_rank() / kWarp;
  const Index row = Index{blockIdx.x} * kWarp + lane;
  double sum = 0;
  if (row < rows) {
#pragma unroll 8
    for (Index j = warp; j < columns; j += kWarps) sum += partials(row, j);
  }
  auto& sums = shared<double[kWarps][kWarp]>();
  sums[warp][lane] = sum;
  __syncthreads();
  if (warp != 0 || row >= rows) return;
  for (int other = 1; other < kWarps; ++other) sum += sums[other][lane];
  out[row] = sum;
}

}  // namespace

void for_each(Gpu& gpu, Index rows, Index columns, const Map& map) {
  if (rows == 0 || columns == 0) return;
  const Grid grid{std::min(ceil_div(rows, kThreads), 32 * gpu.multiprocessors()),
                  std::min(columns, kLargestGridY)};
  std::visit(
      [&]<class Functor>(const Functor& functor) {
        launch(gpu, map_kernel<Functor>, grid, kThreads, rows, columns, functor);
      },
      map);
}

Tally reduce(Gpu& gpu, Index rows, const Reduction& reduction) {
  if (rows == 0) return {};
  const Index blocks = std::min({ceil_div(rows, kThreads), 4 * gpu.multiprocessors(), kMostTallies});
  Tally* block_totals = gpu.workspace<Tally>(blocks);
  std::visit(
      [&]<class Functor>(const Functor& functor) {
        launch(gpu, reduce_kernel<Functor>, {blocks}, kThreads, rows, functor, block_totals);
      },
      reduction);

  std::array<Tally, kMostTallies> tallies;
  gpu.download(block_totals, tallies.data(), blocks * kSizeOf<Tally>);
  Tally total{};
  for (Index block = 0; block < blocks; ++block) total.add(tallies[block]);
  return total;
}

void sum_partials(Gpu& gpu, Matrix<const double> partials, Vector<double> out) {
  launch(gpu, sum_partials_kernel, {ceil_div(out.rows(), kWarp)}, kThreads, partials, out.rows(),
         partials.columns(), out);
}

}  // namespace greedy::cuda
