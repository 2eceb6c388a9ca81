#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace greedy {

/// The backend that the others are tested against: serial, in double, and independent of BLAS.
std::unique_ptr<Backend> create_reference_backend(const ContextOptions& options);

}  // namespace greedy
