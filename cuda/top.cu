// The top s by a parallel partial sort. Each block streams its share of the scores once, keeps those that
// beat its s-th best so far, and sorts them in shared memory when they pile up. One block then does the same
// to the blocks' winners. The order is total, so the result does not depend on the order of arrival.
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kLoadsPerThread = 4;
constexpr int kBatch = kThreads * kLoadsPerThread;
constexpr int kLargestCount = kBatch;

struct alignas(16) Ranked {
  double score;
  Index index;

  /// Ranks after every real entry, even one of -infinity.
  __device__ static Ranked last() { return {-HUGE_VAL, INT64_MAX}; }

  [[nodiscard]] __device__ bool before(const Ranked& other) const {
    return score > other.score || (score == other.score && index < other.index);
  }
};

struct Shortlist {
  Ranked entries[kLargestCount + kBatch];
  int size;

  /// Sorts the first `length` entries, which it pads to at least `count`. Ends with a barrier.
  __device__ void sort(int length, int count) {
    if (length <= kThreads && count <= length) return sort_by_counting(length);
    sort_bitonic(length, count);
  }

  __device__ void sort_by_counting(int length) {
    const Ranked own = thread_rank() < length ? entries[thread_rank()] : Ranked::last();
    int place = 0;
#pragma unroll 8
    for (int i = 0; i < length; ++i) place += entries[i].before(own) ? 1 : 0;
    __syncthreads();
    // Only the padding ties, and it belongs after all else.
    if (thread_rank() < length) entries[thread_rank()] = Ranked::last();
    __syncthreads();
    if (own.before(Ranked::last())) entries[place] = own;
    __syncthreads();
  }

  /// An entry that at least `count` of a batch rank before, and few more: it follows the count-th of the
  /// threads' best. The list must be empty.
  __device__ Ranked first_threshold(const Ranked (&loaded)[kLoadsPerThread], int count) {
    Ranked best = loaded[0];
#pragma unroll
    for (const Ranked& other : loaded) {
      if (other.before(best)) best = other;
    }
    entries[thread_rank()] = best;
    __syncthreads();
    sort_by_counting(kThreads);
    const Ranked threshold = entries[count];
    __syncthreads();
    return threshold;
  }

  __device__ void sort_bitonic(int length, int count) {
    int padded = 1;
    while (padded < length || padded < count) padded *= 2;
    for (int i = length + thread_rank(); i < padded; i += kThreads) entries[i] = Ranked::last();
    __syncthreads();
    for (int run = 2; run <= padded; run *= 2) {
      for (int distance = run / 2; distance > 0; distance /= 2) {
        for (int pair = thread_rank(); pair < padded / 2; pair += kThreads) {
          const int low = 2 * pair - (pair & (distance - 1));
          const Ranked a = entries[low];
          const Ranked b = entries[low + distance];
          if (b.before(a) == ((low & run) == 0)) {
            entries[low] = b;
            entries[low + distance] = a;
          }
        }
        __syncthreads();
      }
    }
  }
};

/// Scores with their indices. Without a list of indices, a score's index is its position.
struct Candidates {
  const double* scores;
  const Index* indices;
  Index size;

  __device__ Ranked operator[](Index i) const {
    if (i >= size) return Ranked::last();
    return {scores[i], indices != nullptr ? indices[i] : i};
  }
};

/// The blocks interleave their best `count`, so that the next stage meets the strongest first.
__global__ void __launch_bounds__(kThreads)
    top_kernel(Candidates candidates, int count, double* top_scores, Index* top_indices) {
  Shortlist& list = shared<Shortlist>();
  if (thread_rank() == 0) list.size = 0;
  __syncthreads();

  Ranked threshold = Ranked::last();
  const Index start = Index{blockIdx.x} * kBatch;
  const Index stride = Index{gridDim.x} * kBatch;
  for (Index first = start; first < candidates.size; first += stride) {
    Ranked loaded[kLoadsPerThread];
#pragma unroll
    for (int k = 0; k < kLoadsPerThread; ++k) {
      loaded[k] = candidates[first + Index{k} * kThreads + thread_rank()];
    }
    if (first == start && count < kThreads) threshold = list.first_threshold(loaded, count);
#pragma unroll
    for (int k = 0; k < kLoadsPerThread; ++k) {
      if (loaded[k].before(threshold)) list.entries[atomicAdd(&list.size, 1)] = loaded[k];
    }
    __syncthreads();
    const int length = list.size;
    __syncthreads();

    // Sort to make room for another batch, and to finish.
    if (length > kLargestCount || first + stride >= candidates.size) {
      if (thread_rank() == 0) list.size = count;
      list.sort(length, count);
      threshold = list.entries[count - 1];
    }
  }
  for (int rank = thread_rank(); rank < count; rank += kThreads) {
    top_scores[Index{gridDim.x} * rank + blockIdx.x] = list.entries[rank].score;
    top_indices[Index{gridDim.x} * rank + blockIdx.x] = list.entries[rank].index;
  }
}

}  // namespace

void top(Gpu& gpu, Vector<const double> scores, Vector<Index> indices, Vector<double> values) {
  if (indices.rows() > kLargestCount) return top_by_sorting(gpu, scores, indices, values);
  const int count = static_cast<int>(indices.rows());
  Candidates candidates{Elements(scores).data, nullptr, scores.rows()};

  // sqrt(size / count) blocks would give both stages the same work.
  const auto balanced = static_cast<Index>(std::sqrt(static_cast<double>(candidates.size) / count));
  if (const Index blocks = std::min({balanced, candidates.size / kBatch, 4 * gpu.multiprocessors()});
      blocks > 1) {
    const Index winners = blocks * count;
    auto* winner_scores = gpu.workspace<double>(2 * winners);
    auto* winner_indices = reinterpret_cast<Index*>(winner_scores + winners);
    launch(gpu, top_kernel, {blocks}, kThreads, candidates, count, winner_scores, winner_indices);
    candidates = {winner_scores, winner_indices, winners};
  }
  launch(gpu, top_kernel, {1}, kThreads, candidates, count, Elements(values).data, Elements(indices).data);
}

}  // namespace greedy::cuda
