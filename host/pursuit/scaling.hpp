// The scales that the library chooses from the data.
#pragma once

#include <cstdint>

#include "backend/buffer.hpp"
#include "greedy/fit.hpp"
#include "kernel/embedding.hpp"

namespace greedy {

/// The loop fits (y - intercept) / unit, whose squares can neither overflow nor underflow.
struct TargetScale {
  double intercept;
  double unit;        ///< A power of two, so that dividing by it is exact.
  double clip_bound;  ///< The paper's M, in the target's units. Infinite if nothing is truncated.
};

TargetScale scale_target(Backend& backend, Vector<const double> y, const Rpsgla& options);

/// `kernel` on standardized features, with gamma = 1 / the median squared distance between rows.
/// Each feature is clipped to its 1% and 99% quantiles first, so that one wild value cannot hide it.
ScaledKernel standardize(Backend& backend, Matrix<const double> x, Kernel kernel, std::uint64_t seed);

}  // namespace greedy
