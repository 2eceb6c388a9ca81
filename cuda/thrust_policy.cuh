#pragma once

#include <thrust/execution_policy.h>
#include <thrust/system/cuda/execution_policy.h>

#include <cstddef>

#include "cuda/gpu.hpp"

namespace greedy::cuda {

/// Calls body(policy) so that Thrust queues on the GPU's stream, borrows from its pool and does not wait.
/// The body must capture by value.
template <class Body>
void with_thrust(Gpu& gpu, Body body) {
  struct PoolAllocator {
    using value_type = char;
    Gpu& gpu;

    char* allocate(std::ptrdiff_t bytes) { return static_cast<char*>(gpu.allocate(bytes)); }
    void deallocate(char* memory, std::size_t /*bytes*/) { gpu.release(memory); }
  } allocator{gpu};
  body(thrust::cuda::par_nosync(allocator).on(gpu.stream()));
}

}  // namespace greedy::cuda
