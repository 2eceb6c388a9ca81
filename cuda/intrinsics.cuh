// Everything that only nvcc can compile: launches, shared memory and PTX.
// The emulator replaces this header, and "cuda/thrust_policy.cuh", with twins for the host compiler.
#pragma once

#include <cuda_pipeline.h>
#include <cuda_runtime.h>

namespace greedy::cuda {

/// Returns this launch's own status. The runtime's last error could be one that the caller has dealt with.
template <class... Parameters>
cudaError_t enqueue_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, cudaStream_t stream,
                           Parameters... arguments) {
  void* addresses[] = {&arguments...};
  return cudaLaunchKernel(kernel, grid, block, addresses, 0, stream);
}

/// The block's one uninitialized instance of T in shared memory.
template <class T>
__device__ __forceinline__ T& shared() {
  __shared__ T instance;
  return instance;
}

/// 2^x in one instruction of the special function unit: two roundings of error, and zero for subnormals.
__device__ __forceinline__ float fast_exp2(float x) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(x));
  return power;
}

/// The same for roots. In double the result is only an estimate, with 20 correct bits.
__device__ __forceinline__ float fast_root(float x) {
  float root;
  asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
  return root;
}

__device__ __forceinline__ float fast_reciprocal_root(float x) {
  float reciprocal;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(x));
  return reciprocal;
}

__device__ __forceinline__ double fast_reciprocal_root(double x) {
  double reciprocal;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(reciprocal) : "d"(x));
  return reciprocal;
}

/// Starts a copy from global to shared memory that, from sm_80 on, bypasses the registers.
template <class T>
__device__ __forceinline__ void copy_async(T* to_shared, const T* from_global) {
  __pipeline_memcpy_async(to_shared, from_global, sizeof(T));
}

/// Completes this thread's copies. Other threads see them after a barrier.
__device__ __forceinline__ void wait_for_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

}  // namespace greedy::cuda
