// The scales that the library chooses from the data.
#pragma once

#include <cstdint>

#include "kernel/scaled_kernel.hpp"

namespace greedy {

/// Values that differ by less are a constant: the reciprocal of their spread would overflow.
inline constexpr double kLeastSpread = 1e-290;

struct Spread {
  double mean;
  double deviation;
};

/// From the `reductions::Moments` of (value - shift) / unit.
Spread spread_of(const Tally& moments, double total_weight, double shift, double unit);

/// What becomes of a feature that has one value in nearly all rows.
enum class RareFeatures { scaled, ignored };

/// `kernel`, still without a gamma, on features of unit variance. Each is clipped to its usual range first,
/// so that wild values cannot hide it.
ScaledKernel scale_features(Backend& backend, Matrix<const double> x, const Kernel& kernel,
                            std::uint64_t seed, RareFeatures rare = RareFeatures::scaled);

/// The same, as wide as a Gaussian with gamma = 1 / the median squared distance between rows.
ScaledKernel standardize(Backend& backend, Matrix<const double> x, const Kernel& kernel, std::uint64_t seed);

}  // namespace greedy
