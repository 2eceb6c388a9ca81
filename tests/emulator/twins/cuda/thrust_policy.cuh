// The host twin of cuda/thrust_policy.cuh. Thrust is built on its serial C++ system here.
#pragma once

#include <thrust/execution_policy.h>

#include "cuda/gpu.hpp"
#include "emulator/emulator.hpp"

namespace greedy::cuda {

template <class Body>
void with_thrust(Gpu& gpu, Body body) {
  emulator::enqueue(gpu.stream(), [body] { body(thrust::device); });
}

}  // namespace greedy::cuda
