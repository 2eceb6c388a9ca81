// What nvcc predeclares in device code. The compiler is told to include this first in every .cu file.
#pragma once

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): CUDA's names.
#define __launch_bounds__(...)

#include <atomic>
#include <cmath>
#include <cstring>

#include "emulator/emulator.hpp"

inline uint3 threadIdx;
inline uint3 blockIdx;
inline dim3 blockDim;
inline dim3 gridDim;

namespace emulator {

// These are called by the CUDA thread that is running.

int lane();
void sync_block(const char* file, int line);
void sync_warp(unsigned mask);
/// Gives poison if `source` is not in the mask.
std::uint64_t exchange(unsigned mask, std::uint64_t value, int source);
/// The block's poisoned shared memory for `key`.
void* shared_memory(const void* key, std::size_t bytes, std::size_t alignment);
/// Poisons the destination at once, and copies only when the thread waits.
void start_copy(void* to, const void* from, std::size_t bytes);
void finish_copies();

}  // namespace emulator

inline void __syncthreads(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  emulator::sync_block(file, line);
}

inline void __syncwarp(unsigned mask = 0xffffffff) { emulator::sync_warp(mask); }

template <class T>
T __shfl_sync(unsigned mask, T value, int source) {
  std::uint64_t bits = 0;
  static_assert(sizeof value <= sizeof bits);
  std::memcpy(&bits, &value, sizeof value);
  bits = emulator::exchange(mask, bits, source & 31);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lane_mask) {
  return __shfl_sync(mask, value, emulator::lane() ^ lane_mask);
}

inline int atomicAdd(int* address, int value) {
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
