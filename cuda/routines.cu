// The team of "backend/routines.hpp" as one block, so that a batch of rounds is one launch.
//
// Every operation that writes has a barrier before it, for threads that are still reading, and one after.
#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

/// One routine alone is bound by latency, which a large team hides. In a batch the other teams hide it.
constexpr int kLargestTeam = 512;
constexpr int kLargestBatchTeam = 256;
constexpr int kSmallTeam = 64;

__device__ int team_size() { return static_cast<int>(blockDim.x); }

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
    for (Index i = thread_rank(); i < count; i += team_size()) body(i);
    __syncthreads();
  }

  /// Each warp forms the whole sum for itself, in the same order, which is quicker than sharing it.
  __device__ static double dot(Index count, const double* a, const double* b) {
    double sum = 0;
#pragma unroll 4
    for (Index i = thread_rank() % kWarp; i < count; i += kWarp) sum += a[i] * b[i];
    return warp_sum(sum);
  }

  /// Short columns take a quarter of a warp each.
  template <class Columns, class Use>
  __device__ static void dot_columns(Index rows, Index columns, Columns a, const double* x, Use use) {
    const int shift = rows <= 256 ? 3 : 5;
    const int lanes = 1 << shift;
    const int lane = thread_rank() & (lanes - 1);
    __syncthreads();
    for (Index first = 0; first < columns; first += team_size() >> shift) {
      const Index j = first + (thread_rank() >> shift);
      double sum = 0;
      if (j < columns) {
        const double* column = &a(0, j);
#pragma unroll 8
        for (Index i = lane; i < rows; i += lanes) sum += column[i] * x[i];
      }
      for (int distance = lanes / 2; distance > 0; distance /= 2)
        sum += __shfl_xor_sync(kAllLanes, sum, distance);
      if (lane == 0 && j < columns) use(j, sum);
    }
    __syncthreads();
  }

  /// With fewer rows than threads, several threads share each row's columns.
  template <class Columns>
  __device__ static void combine(Index rows, Index columns, double alpha, Columns a, const double* x,
                                 double beta, double* out) {
    const auto sum_columns = [&](Index i, int first, int step) {
      double sum = 0;
#pragma unroll 8
      for (Index j = first; j < columns; j += step) sum += a(i, j) * x[j];
      return sum;
    };
    const auto store = [&](Index i, double sum) { out[i] = alpha * sum + (beta == 0 ? 0 : beta * out[i]); };
    if (rows == 0 || 2 * rows > team_size() || columns <= 16)
      return each(rows, [&](Index i) { store(i, sum_columns(i, 0, 1)); });

    const int width = static_cast<int>(round_up(rows, kWarp));
    const int shares = team_size() / width;
    auto& parts = shared<double[kLargestTeam]>();
    each(Index{shares} * width, [&](Index thread) {
      if (const int i = thread_rank() % width; i < rows)
        parts[thread] = sum_columns(i, thread_rank() / width, shares);
    });
    each(rows, [&](Index i) {
      double sum = 0;
      for (int share = 0; share < shares; ++share) sum += parts[share * width + i];
      store(i, sum);
    });
  }

  __device__ static Index best(Index count, const double* values, const double* weights) {
    Leader leader{0, -1};
    for (Index i = thread_rank(); i < count; i += team_size())
      leader.meet({std::fabs(values[i]) * weights[i], i});
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      leader.meet({__shfl_xor_sync(kAllLanes, leader.score, distance),
                   __shfl_xor_sync(kAllLanes, leader.index, distance)});
    }
    auto& leaders = shared<Leader[kLargestBatchTeam / kWarp]>();
    __syncthreads();
    if (thread_rank() % kWarp == 0) leaders[thread_rank() / kWarp] = leader;
    __syncthreads();
    for (int warp = 0; warp < team_size() / kWarp; ++warp) leader.meet(leaders[warp]);
    return leader.index;
  }

  __device__ static void add_outer(Index size, const double* x, Elements<double> a) {
    __syncthreads();
    for (Index j = thread_rank() / kWarp; j < size; j += team_size() / kWarp) {
      for (Index i = thread_rank() % kWarp; i < size; i += kWarp) a(i, j) += x[i] * x[j];
    }
    __syncthreads();
  }
};

template <class Rounds>
__global__ void __launch_bounds__(kLargestTeam, 1) routine_kernel(Rounds rounds) {
  rounds(BlockTeam{});
}

template <class Work>
__global__ void __launch_bounds__(kLargestBatchTeam, 1) batch_kernel(Work work) {
  work(BlockTeam{}, Index{blockIdx.x});
}

int team_size_for(const routines::Rounds& rounds) { return rounds.size <= kWarp ? kSmallTeam : kLargestTeam; }
int team_size_for(const routines::AdmitLandmarks& rounds) {
  return rounds.budget <= kWarp ? kSmallTeam : kLargestTeam;
}

}  // namespace

void run_each(Gpu& gpu, Index items, const BatchRoutine& routine) {
  const int threads = items > 2 * gpu.multiprocessors() ? kSmallTeam : kLargestBatchTeam;
  std::visit([&]<class Work>(const Work& work) { launch(gpu, batch_kernel<Work>, {items}, threads, work); },
             routine);
}

void run(Gpu& gpu, const Routine& routine) {
  std::visit(
      [&]<class Rounds>(const Rounds& rounds) {
        launch(gpu, routine_kernel<Rounds>, {1}, team_size_for(rounds), rounds);
      },
      routine);
}

}  // namespace greedy::cuda
