// The team of "backend/routines.hpp" as one block, so that a batch of rounds is one launch.
//
// Every operation that writes has a barrier before it, for threads that are still reading, and one after.
#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

constexpr int kThreads = 256;

struct Leader {
  double score;
  Index index;

  __device__ void meet(const Leader& other) {
    if (other.score > score || (other.score == score && other.index < index)) *this = other;
  }
};

struct BlockTeam {
  template <class Body>
  __device__ static void each(Index count, Body body) {
    __syncthreads();
    for (Index i = thread_rank(); i < count; i += kThreads) body(i);
    __syncthreads();
  }

  /// Each warp forms the whole sum for itself, in the same order, which is quicker than sharing it.
  __device__ static double dot(Index count, const double* a, const double* b) {
    double sum = 0;
    for (Index i = thread_rank() % kWarp; i < count; i += kWarp) sum += a[i] * b[i];
    return warp_sum(sum);
  }

  template <class Columns, class Use>
  __device__ static void dot_columns(Index rows, Index columns, Columns a, const double* x, Use use) {
    __syncthreads();
    for (Index j = thread_rank() / kWarp; j < columns; j += kThreads / kWarp) {
      const double product = dot(rows, &a(0, j), x);
      if (thread_rank() % kWarp == 0) use(j, product);
    }
    __syncthreads();
  }

  template <class Columns>
  __device__ static void combine(Index rows, Index columns, double alpha, Columns a, const double* x,
                                 double beta, double* out) {
    each(rows, [&](Index i) {
      double sum = 0;
      for (Index j = 0; j < columns; ++j) sum += a(i, j) * x[j];
      out[i] = alpha * sum + (beta == 0 ? 0 : beta * out[i]);
    });
  }

  __device__ static Index best(Index count, const double* values, const double* weights) {
    Leader leader{0, -1};
    for (Index i = thread_rank(); i < count; i += kThreads)
      leader.meet({std::fabs(values[i]) * weights[i], i});
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      leader.meet({__shfl_xor_sync(kAllLanes, leader.score, distance),
                   __shfl_xor_sync(kAllLanes, leader.index, distance)});
    }
    auto& leaders = shared<Leader[kThreads / kWarp]>();
    __syncthreads();
    if (thread_rank() % kWarp == 0) leaders[thread_rank() / kWarp] = leader;
    __syncthreads();
    for (const Leader& other : leaders) leader.meet(other);
    return leader.index;
  }

  __device__ static void add_outer(Index size, const double* x, Elements<double> a) {
    __syncthreads();
    for (Index j = thread_rank() / kWarp; j < size; j += kThreads / kWarp) {
      for (Index i = thread_rank() % kWarp; i < size; i += kWarp) a(i, j) += x[i] * x[j];
    }
    __syncthreads();
  }
};

template <class Rounds>
__global__ void __launch_bounds__(kThreads, 1) routine_kernel(Rounds rounds) {
  rounds(BlockTeam{});
}

template <class Work>
__global__ void __launch_bounds__(kThreads, 1) batch_kernel(Work work) {
  work(BlockTeam{}, Index{blockIdx.x});
}

}  // namespace

void run_each(Gpu& gpu, Index items, const BatchRoutine& routine) {
  std::visit([&]<class Work>(const Work& work) { launch(gpu, batch_kernel<Work>, {items}, kThreads, work); },
             routine);
}

void run(Gpu& gpu, const Routine& routine) {
  std::visit(
      [&]<class Rounds>(const Rounds& rounds) { launch(gpu, routine_kernel<Rounds>, {1}, kThreads, rounds); },
      routine);
}

}  // namespace greedy::cuda
