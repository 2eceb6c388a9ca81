// A' v and column norms for a stored matrix. It is bound by memory, so every entry is read once, in 16-byte
// packets, with eight loads in flight per thread.
#include <algorithm>

#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarp;
/// The columns of a block. They share each load of v, which would otherwise be most of the traffic.
constexpr int kColumns = 8;
/// The rows of a block. A thread's share of them is summed in T, and the rest in double.
constexpr Index kFewestRows = 1024;
constexpr Index kMostRows = kThreads * (kLongestSingleSum / 2);

/// Squared entries are summed as they are, without v.
template <int kWidth, Entries kEntries, class T>
__device__ __forceinline__ void add_packets(Elements<const T> a, Index row, int columns,
                                            Elements<const double> v, T (&sums)[kColumns]) {
  Packet<T, kWidth> packets[kColumns];
#pragma unroll
  for (int j = 0; j < kColumns; ++j) {
    packets[j] = *reinterpret_cast<const Packet<T, kWidth>*>(&a(row, j < columns ? j : 0));
  }
#pragma unroll
  for (int k = 0; k < kWidth; ++k) {
    const T weight = kEntries == Entries::plain ? static_cast<T>(v[row + k]) : 0;
#pragma unroll
    for (int j = 0; j < kColumns; ++j) {
      const T entry = packets[j].values[k];
      sums[j] += entry * (kEntries == Entries::plain ? weight : entry);
    }
  }
}

/// Block (x, y) writes partials(its columns, y) for the y-th run of rows.
template <class T, int kWidth, Entries kEntries>
__global__ void __launch_bounds__(kThreads)
    sweep_kernel(Elements<const T> a, Index rows, Index all_columns, Index rows_per_block,
                 Elements<const double> v, Elements<double> partials) {
  const Index first_column = Index{blockIdx.x} * kColumns;
  const int columns = static_cast<int>(std::min(all_columns - first_column, Index{kColumns}));
  a.data += first_column * a.stride;
  const Index first_row = blockIdx.y * rows_per_block;
  const Index end_row = std::min(first_row + rows_per_block, rows);

  T sums[kColumns] = {};
  Index row = first_row + thread_rank() * Index{kWidth};
  for (; row + kWidth <= end_row; row += Index{kThreads} * kWidth) {
    add_packets<kWidth, kEntries>(a, row, columns, v, sums);
  }
  for (; row < end_row; ++row) add_packets<1, kEntries>(a, row, columns, v, sums);

  auto& warp_sums = shared<double[kWarps][kColumns]>();
#pragma unroll
  for (int j = 0; j < kColumns; ++j) {
    const double sum = warp_sum<double>(sums[j]);
    if (thread_rank() % kWarp == 0) warp_sums[thread_rank() / kWarp][j] = sum;
  }
  __syncthreads();
  if (thread_rank() >= columns) return;
  double total = 0;
  for (int warp = 0; warp < kWarps; ++warp) total += warp_sums[warp][thread_rank()];
  partials(first_column + thread_rank(), blockIdx.y) = total;
}

template <Entries kEntries, class T>
void sum_columns(Gpu& gpu, Matrix<const T> a, Vector<const double> v, Vector<double> out) {
  const Index groups = ceil_div(a.columns(), kColumns);
  const Index wanted_runs = ceil_div(32 * gpu.multiprocessors(), groups);
  const Index rows_per_block = std::min(round_up(ceil_div(a.rows(), wanted_runs), kFewestRows), kMostRows);
  const Index runs = ceil_div(a.rows(), rows_per_block);
  const Matrix<double> partials =
      runs == 1 ? out
                : Matrix<double>(gpu.workspace<double>(a.columns() * runs), a.columns(), runs, a.columns());

  const Elements elements(a);
  const bool aligned = packet_aligned(elements.data, a.columns() == 1 ? 0 : elements.stride);
  launch(gpu, aligned ? sweep_kernel<T, kPacketSize<T>, kEntries> : sweep_kernel<T, 1, kEntries>,
         {groups, runs}, kThreads, a, a.rows(), a.columns(), rows_per_block, v, partials);
  if (runs > 1) sum_partials(gpu, partials, out);
}

}  // namespace

template <class T>
void sweep(Gpu& gpu, Matrix<const T> a, Vector<const double> v, Vector<double> out) {
  sum_columns<Entries::plain>(gpu, a, v, out);
}

void squared_column_norms(Gpu& gpu, Matrix<const double> a, Vector<double> out) {
  sum_columns<Entries::squared>(gpu, a, {}, out);
}

template void sweep(Gpu&, Matrix<const float>, Vector<const double>, Vector<double>);
template void sweep(Gpu&, Matrix<const double>, Vector<const double>, Vector<double>);

}  // namespace greedy::cuda
