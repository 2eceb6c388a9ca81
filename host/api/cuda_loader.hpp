#pragma once

#include "backend/module.hpp"

namespace greedy {

/// Loads the CUDA module from beside this library, once. Throws `DeviceError`, with the cause, if it cannot.
const CudaModule& load_cuda_module();

}  // namespace greedy
