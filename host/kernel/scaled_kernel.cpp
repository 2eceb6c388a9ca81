#include "kernel/scaled_kernel.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "backend/transfer.hpp"

namespace greedy {
namespace {

/// The argument at a gamma of 1, where r^2 is twice the squared distance. See "backend/formulas-inl.hpp".
double argument_unit(KernelFamily family) {
  using std::numbers::log2e;
  switch (family) {
    case KernelFamily::gaussian:
    case KernelFamily::multiscale: return log2e;
    case KernelFamily::matern12: return 2 * log2e * log2e;
    case KernelFamily::matern32: return 2 * 3 * log2e * log2e;
    case KernelFamily::matern52: return 2 * 5 * log2e * log2e;
    case KernelFamily::inverse_multiquadric:
    case KernelFamily::wendland: return 2;
    case KernelFamily::cosine: return std::numbers::inv_pi / 2;
    case KernelFamily::polynomial: break;
  }
  return 1;
}

}  // namespace

ScaledKernel ScaledKernel::as_given(Kernel kernel, Index features) {
  std::vector<double> scale(features, 1);
  if (const std::vector<double> lengths = std::exchange(kernel.length_scales, {}); !lengths.empty()) {
    kernel.gamma = 0.5;
    for (Index k = 0; k < features; ++k) scale[k] = 1 / lengths[lengths.size() == 1 ? 0 : k];
  }
  if (kernel.family == KernelFamily::wendland && kernel.degree == 0) {
    kernel.degree = least_wendland_degree(features);
  }
  return {std::move(kernel), std::vector<double>(features, 0), std::move(scale)};
}

ScaledKernel ScaledKernel::with_gamma_times(double factor) const {
  ScaledKernel changed = *this;
  changed.kernel.gamma = kernel.gamma.value() * factor;
  return changed;
}

void map_to_coordinates(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                        Matrix<double> out) {
  const Buffer<double> shift = import_view(backend, kernel.shift);
  const Buffer<double> scale = import_view(backend, kernel.scale);
  if (kernel.metric.empty()) {
    return backend.for_each(x.rows(), x.columns(), maps::Standardize{x, shift, scale, out});
  }
  const Buffer<double> scaled(backend, x.rows(), x.columns());
  backend.for_each(x.rows(), x.columns(), maps::Standardize{x, shift, scale, scaled});
  backend.multiply(Product<double>{scaled, import_rows(backend, kernel.metric, out.columns()), out});
}

double argument_rate(const Kernel& kernel) { return kernel.gamma.value() * argument_unit(kernel.family); }

double argument_offset(const Kernel& kernel) { return kernel.offset * argument_unit(kernel.family); }

double comparable_gamma(const Kernel& kernel, double gaussian_gamma) {
  // Near zero, Wendland's kernel is 1 - degree (degree + 1) r^2 / 2.
  if (kernel.family != KernelFamily::wendland) return gaussian_gamma;
  return gaussian_gamma / kernel.degree / (kernel.degree + 1.0);
}

int least_wendland_degree(Index features) { return static_cast<int>(std::max<Index>(features / 2 + 3, 4)); }

bool is_positive_definite(const Kernel& kernel) {
  return is_radial(kernel.family) || (kernel.family == KernelFamily::polynomial && kernel.offset >= 0);
}

}  // namespace greedy
