// The host twin of cuda/thrust_policy.cuh. Thrust is built on its serial C++ system here.
#pragma once

#include <thrust/execution_policy.h>
#include <thrust/system/system_error.h>

#include "cuda/gpu.hpp"
#include "emulator/emulator.hpp"

namespace greedy::cuda {

template <class Body>
void with_thrust(Gpu& gpu, Body body) {
  gpu.release(gpu.allocate(1));  // Thrust borrows from the pool, which may fail.
  // It also takes any error that is still pending for its own.
  if (emulator::sabotaged() || cudaPeekAtLastError() != cudaSuccess)
    throw thrust::system_error(1, thrust::generic_category());
  emulator::enqueue(gpu.stream(), [body] { body(thrust::device); });
}

}  // namespace greedy::cuda
