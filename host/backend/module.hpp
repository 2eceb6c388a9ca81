// What the core library and its separately loaded CUDA module agree on.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace greedy {

struct CudaModule {
  /// A digest of the seam's headers. It comes first, so that it can be read from any build's module.
  const char* build_id;
  /// Throws `DeviceError`, with the cause, if there is no usable GPU.
  std::unique_ptr<Backend> (*create_backend)(const ContextOptions& options);
};

}  // namespace greedy

extern "C" GREEDY_API const greedy::CudaModule* greedy_cuda_module();
