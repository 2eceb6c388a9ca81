#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace greedy {

/// The fast CPU backend: Highway for kernels, OpenMP for threads, BLAS and LAPACK for dense algebra.
std::unique_ptr<Backend> create_cpu_backend(const ContextOptions& options);

}  // namespace greedy
