// Runs the sources in cuda/ on the CPU, one fiber per CUDA thread, behind strict stand-ins for the CUDA
// runtime, cuBLAS and cuSOLVER. It exists to find bugs: it says nothing about speed or device rounding.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace emulator {

/// The order in which blocks, warps and lanes run. GREEDY_EMULATOR_ORDER sets the default.
enum class Order { forward, reverse, shuffled };
void set_order(Order order);

struct Counters {
  std::int64_t launches = 0;
  std::int64_t allocations = 0;
  std::int64_t transferred_bytes = 0;  ///< Between host and device, either way.
  std::int64_t live_bytes = 0;
  std::int64_t live_handles = 0;  ///< Memory pools, and those of cuBLAS and cuSOLVER.
};
Counters& counters();

inline constexpr std::size_t kDeviceBytes = std::size_t{256} << 20;

/// It is asked at every call that can fail, and makes that call fail by returning true.
void set_saboteur(std::function<bool()> saboteur);

/// In a dry run, calls are checked but no work is queued, and there is no limit to memory.
void set_dry_run(bool dry);

// The rest is for the stand-ins.

bool sabotaged();
bool is_dry_run();

/// Ends the program: the code under test did something that is undefined on a GPU.
[[noreturn]] void fault(const std::string& what);

/// Queues work, which runs only once the host waits for this stream: as late as CUDA allows.
void enqueue(cudaStream_t stream, std::function<void()> work);

/// Records an error for `cudaGetLastError`, and returns it.
cudaError_t fail(cudaError_t error);

cudaError_t launch(dim3 grid, dim3 block, cudaStream_t stream, std::function<void()> kernel);

}  // namespace emulator
