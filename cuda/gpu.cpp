#include "cuda/gpu.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "greedy/error.hpp"

namespace greedy::cuda {
namespace {

/// The pool holds on to this much freed memory, so that repeated calls do not go back to the driver.
constexpr Index kRetainedBytes = Index{1} << 30;

void require_device() {
  int count = 0;  // Left unwritten if there is no driver.
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return;
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary) {
    throw DeviceError("no usable GPU: the NVIDIA driver is missing, or too old for CUDA " +
                      std::to_string(CUDART_VERSION / 1000));
  }
  throw DeviceError(std::string("no usable GPU: ") +
                    cudaGetErrorString(count == 0 && status == cudaSuccess ? cudaErrorNoDevice : status));
}

}  // namespace

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the caller's own next check would report it again.
  const std::string message = std::string(call) + " failed: " + cudaGetErrorString(status);
  if (status == cudaErrorMemoryAllocation) throw MemoryError(message);
  throw DeviceError(message);
}

Gpu::Gpu(const ContextOptions& options) : stream_(static_cast<cudaStream_t>(options.stream)) {
  require_device();
  check(cudaGetDevice(&device_), "cudaGetDevice");
  check(cudaGetDeviceProperties(&properties_, device_), "cudaGetDeviceProperties");
  if (properties_.major * 10 + properties_.minor < 75) {
    throw DeviceError(std::string("no usable GPU: the ") + properties_.name +
                      " is below compute capability 7.5");
  }

  if (properties_.memoryPoolsSupported == 0) {
    throw DeviceError(std::string("no usable GPU: the ") + properties_.name +
                      " has no stream-ordered memory pools");
  }

  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  memory_budget_ = options.memory_budget.value_or(static_cast<Index>(free / 5 * 4));

  // A pool of our own, since tuning the default one would change the caller's allocations too.
  cudaMemPoolProps pool{};
  pool.allocType = cudaMemAllocationTypePinned;
  pool.location = {cudaMemLocationTypeDevice, device_};
  check(cudaMemPoolCreate(&pool_, &pool), "cudaMemPoolCreate");
  std::uint64_t retained = std::min(kRetainedBytes, memory_budget_);
  if (const cudaError_t status = cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &retained)) {
    cudaMemPoolDestroy(pool_);
    check(status, "cudaMemPoolSetAttribute");
  }
}

Gpu::~Gpu() {
  release(workspace_);
  cudaStreamSynchronize(stream_);
  cudaMemPoolDestroy(pool_);
}

cudaStream_t Gpu::stream() const {
  int current = 0;
  check(cudaGetDevice(&current), "cudaGetDevice");
  if (current == device_) return stream_;
  throw DeviceError("the context belongs to CUDA device " + std::to_string(device_) + ", but device " +
                    std::to_string(current) + " is current on this thread");
}

Index Gpu::spare_bytes() const { return std::min(memory_budget_ / 8, Index{320} << 20); }

bool Gpu::owns(const void* address) const {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, address), "cudaPointerGetAttributes");
  return attributes.type == cudaMemoryTypeManaged ||
         (attributes.type == cudaMemoryTypeDevice && attributes.device == device_);
}

void* Gpu::allocate(Index bytes) {
  void* memory = nullptr;
  check(cudaMallocFromPoolAsync(&memory, bytes, pool_, stream()), "allocating GPU memory");
  return memory;
}

void Gpu::release(void* memory) noexcept {
  if (memory != nullptr) cudaFreeAsync(memory, stream_);
}

void* Gpu::reserve_workspace(Index bytes) {
  if (bytes > workspace_bytes_) {
    const Index roomy = std::max(bytes, std::min(2 * std::exchange(workspace_bytes_, 0), spare_bytes()));
    release(std::exchange(workspace_, nullptr));
    workspace_ = allocate(roomy);
    workspace_bytes_ = roomy;
  }
  return workspace_;
}

void Gpu::upload(const void* host, void* to, Index bytes) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(to, host, bytes, cudaMemcpyHostToDevice, stream()), "copying to the GPU");
  synchronize();
}

void Gpu::download(const void* from, void* host, Index bytes) {
  if (bytes == 0) return;
  check(cudaMemcpyAsync(host, from, bytes, cudaMemcpyDeviceToHost, stream()), "copying from the GPU");
  synchronize();
}

void Gpu::synchronize() { check(cudaStreamSynchronize(stream_), "work on the GPU"); }

}  // namespace greedy::cuda
