// Lets the Python tests keep arrays in the emulator's device memory.
#include <cuda_runtime_api.h>

#include "greedy/export.hpp"

extern "C" GREEDY_API void* emulated_upload(const void* host, size_t bytes) {
  void* device = nullptr;
  cudaMallocAsync(&device, bytes, nullptr);
  cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, nullptr);
  cudaStreamSynchronize(nullptr);
  return device;
}

extern "C" GREEDY_API void emulated_download(void* host, const void* device, size_t bytes) {
  cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, nullptr);
  cudaStreamSynchronize(nullptr);
}
