// The kernels' formulas for device code.
#pragma once

#include "backend/pairs.hpp"
#include "backend/scalar_math.hpp"
#include "cuda/intrinsics.cuh"

namespace greedy::cuda {

template <class T>
struct DeviceMath : ScalarMath<T> {
  __device__ __forceinline__ static T exp2_negative(T u) {
    if constexpr (std::is_same_v<T, float>) {
      return fast_exp2(-u);
    } else {
      return exp2(-u);
    }
  }

  /// The standard roots call a subroutine for rare arguments, which would cost the tiles their registers.
  /// This one is for normal numbers, and is accurate to two roundings.
  __device__ __forceinline__ static T reciprocal_root(T u) {
    if constexpr (std::is_same_v<T, float>) {
      return fast_reciprocal_root(u);
    } else {
      // One step of third order takes 20 correct bits to 60.
      u = std::fmin(u, 1e300);
      const double estimate = fast_reciprocal_root(u);
      const double error = std::fma(-u * estimate, estimate, 1.0);
      return std::fma(estimate * error, std::fma(error, 0.375, 0.5), estimate);
    }
  }

  __device__ __forceinline__ static T root(T u) {
    if constexpr (std::is_same_v<T, float>) {
      return fast_root(u);
    } else {
      return u * reciprocal_root(u + 1e-300);
    }
  }
};

#include "backend/formulas-inl.hpp"

}  // namespace greedy::cuda
