// Takes the place of the library's loader: the emulated backend is linked in, and can never be installed.
#include "api/cuda_loader.hpp"

const greedy::CudaModule& greedy::load_cuda_module() { return *greedy_cuda_module(); }
