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
};

#include "backend/formulas-inl.hpp"

}  // namespace greedy::cuda
