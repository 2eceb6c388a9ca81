// What code that is shared between host and device needs.
#pragma once

#include "greedy/view.hpp"

// GREEDY_SHARED functions run on both sides. GREEDY_DEVICE ones run only where the backend computes.
#ifdef __CUDACC__
#define GREEDY_SHARED __host__ __device__ __forceinline__
#define GREEDY_DEVICE __device__ __forceinline__
#else
#define GREEDY_SHARED inline
#define GREEDY_DEVICE [[gnu::always_inline]] inline
#endif

namespace greedy {

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index multiple) { return ceil_div(value, multiple) * multiple; }

template <class T>
constexpr Index kSizeOf = sizeof(T);

}  // namespace greedy
