// The host twin of cuda/intrinsics.cuh, which it hides on the emulator's include path.
#pragma once

#include <bit>
#include <cfloat>
#include <cstdint>

#include "emulator/builtins.hpp"
#include "emulator/device_memory.hpp"

namespace greedy::cuda {

template <class... Parameters>
cudaError_t enqueue_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
                           Parameters... arguments) {
#if __has_builtin(__builtin_clear_padding)  // Padding may hold stale addresses.
  (__builtin_clear_padding(&arguments), ...);
  (emulator::check_no_host_pointers(std::as_bytes(std::span(&arguments, 1))), ...);
#endif
  return emulator::launch(grid, block, stream, [=] { kernel(arguments...); });
}

template <class T>
T& shared() {
  static char key;
  return *static_cast<T*>(emulator::shared_memory(&key, sizeof(T), alignof(T)));
}

inline float fast_exp2(float x) {
  const float power = std::exp2(x);
  return power < FLT_MIN ? 0 : power;
}

inline float fast_root(float x) { return std::sqrt(x); }
inline float fast_reciprocal_root(float x) { return 1 / std::sqrt(x); }

/// The hardware reads and writes only the upper 32 bits.
inline double fast_reciprocal_root(double x) {
  const auto upper_half = [](double value) {
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) >> 32 << 32);
  };
  return upper_half(1 / std::sqrt(upper_half(x)));
}

template <class T>
void copy_async(T* to_shared, const T* from_global) {
  emulator::start_copy(to_shared, from_global, sizeof(T));
}

inline void wait_for_copies() { emulator::finish_copies(); }

}  // namespace greedy::cuda
