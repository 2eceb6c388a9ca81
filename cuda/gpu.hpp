#pragma once

#include <cuda_runtime.h>

#include <string>

#include "backend/portable.hpp"
#include "greedy/context.hpp"

namespace greedy::cuda {

/// Throws `DeviceError`, or `MemoryError` if the device ran out, naming `call`.
void check(cudaError_t status, const char* call);

/// One CUDA device, with the stream, memory pool and workspace that all of a backend's work shares.
class Gpu {
 public:
  /// Takes the current device. Throws `DeviceError`, with the cause, if there is none that can be used.
  explicit Gpu(const ContextOptions& options);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  /// Throws `DeviceError` if another device has become current, where work would touch the wrong memory.
  [[nodiscard]] cudaStream_t stream() const;
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }
  [[nodiscard]] Index multiprocessors() const { return properties_.multiProcessorCount; }
  [[nodiscard]] Index memory_budget() const { return memory_budget_; }
  /// What a kernel may ask of `workspace` merely to go faster.
  [[nodiscard]] Index spare_bytes() const;
  [[nodiscard]] bool owns(const void* address) const;

  /// Both are ordered on the stream.
  void* allocate(Index bytes);
  void release(void* memory) noexcept;

  /// Room for one primitive's temporaries. It is kept between calls, and its content is not.
  template <class T>
  T* workspace(Index count) {
    return static_cast<T*>(reserve_workspace(count * kSizeOf<T>));
  }

  /// These wait for the stream.
  void upload(const void* host, void* to, Index bytes);
  void download(const void* from, void* host, Index bytes);
  void synchronize();

 private:
  void* reserve_workspace(Index bytes);

  cudaStream_t stream_;
  int device_ = 0;
  cudaDeviceProp properties_{};
  Index memory_budget_ = 0;
  cudaMemPool_t pool_ = nullptr;
  void* workspace_ = nullptr;
  Index workspace_bytes_ = 0;
};

}  // namespace greedy::cuda
