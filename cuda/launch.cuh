// The launch helper, and the small tools that kernels share.
#pragma once

#include <climits>
#include <type_traits>

#include "cuda/gpu.hpp"
#include "cuda/intrinsics.cuh"
#include "greedy/error.hpp"

namespace greedy::cuda {

inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;
inline constexpr Index kLargestGridY = 65535;

/// Blocks along x, which takes the large dimension, and along y.
struct Grid {
  Index x;
  Index y = 1;
};

template <class... Parameters>
void launch(Gpu& gpu, void (*kernel)(Parameters...), Grid grid, int threads,
            std::type_identity_t<Parameters>... arguments) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  if (grid.x > INT_MAX || grid.y > kLargestGridY) {
    throw DataError("the problem is too large for one CUDA grid");
  }
  check(enqueue_kernel<Parameters...>(kernel,
                                      dim3(static_cast<unsigned>(grid.x), static_cast<unsigned>(grid.y)),
                                      dim3(threads), gpu.stream(), arguments...),
        "launching a kernel");
}

__device__ __forceinline__ int thread_rank() { return static_cast<int>(threadIdx.x); }
__device__ __forceinline__ Index grid_rank() { return Index{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ __forceinline__ Index grid_size() { return Index{gridDim.x} * blockDim.x; }

/// The same bits in every lane.
template <class T>
__device__ __forceinline__ T warp_sum(T value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(kAllLanes, value, distance);
  }
  return value;
}

/// Consecutive values that move in one load or store.
template <class T, int kCount>
struct alignas(kCount * sizeof(T)) Packet {
  T values[kCount];
};

/// The values in the widest access, of 16 bytes.
template <class T>
inline constexpr int kPacketSize = 16 / sizeof(T);

/// Whether every column of a matrix starts on a whole packet.
template <class T>
bool packet_aligned(const T* data, Index stride) {
  return reinterpret_cast<std::uintptr_t>(data) % 16 == 0 && stride % kPacketSize<T> == 0;
}

}  // namespace greedy::cuda
