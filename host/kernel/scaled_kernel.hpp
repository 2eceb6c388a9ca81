#pragma once

#include <vector>

#include "backend/buffer.hpp"

namespace greedy {

/// kernel(u(x), u(z)) with u(x) = ((x - shift) * scale) metric. The kernel has a gamma and no length scales.
struct ScaledKernel {
  Kernel kernel;
  std::vector<double> shift;
  std::vector<double> scale;
  std::vector<double> metric{};  ///< features x dimensions, row-major. Empty for the identity.

  /// The kernel on the caller's data as it is.
  static ScaledKernel as_given(Kernel kernel, Index features);

  [[nodiscard]] Index features() const { return std::ssize(scale); }
  /// The length of u(x).
  [[nodiscard]] Index dimensions() const {
    return metric.empty() ? features() : std::ssize(metric) / features();
  }
  [[nodiscard]] ScaledKernel with_gamma_times(double factor) const;
};

/// out = u(x), row by row.
void map_to_coordinates(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                        Matrix<double> out);

/// A profile's argument is rate |x - z|^2, or offset + rate <x, z>.
double argument_rate(const Kernel& kernel);
double argument_offset(const Kernel& kernel);

/// The gamma at which `kernel` is about as wide as a Gaussian with `gaussian_gamma`.
double comparable_gamma(const Kernel& kernel, double gaussian_gamma);

/// The least degree at which Wendland's kernel is positive definite (Advances in Computational Mathematics 4,
/// 1995), but not less than that of his usual one for three dimensions.
int least_wendland_degree(Index features);

bool is_positive_definite(const Kernel& kernel);

}  // namespace greedy
