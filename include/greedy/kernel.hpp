#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

namespace greedy {

/// Checkpoints store these numbers, so new families go last.
enum class KernelFamily {
  gaussian,
  polynomial,
  multiscale,
  cosine,
  matern12,
  matern32,
  matern52,
  inverse_multiquadric,
  wendland,
};

inline constexpr std::array kKernelFamilies{KernelFamily::gaussian,   KernelFamily::polynomial,
                                            KernelFamily::multiscale, KernelFamily::cosine,
                                            KernelFamily::matern12,   KernelFamily::matern32,
                                            KernelFamily::matern52,   KernelFamily::inverse_multiquadric,
                                            KernelFamily::wendland};

/// A kernel function. Make one with the functions below, in which r = |x - z| / length scale.
///
/// Its width is given by gamma or by length scales, in the units of the caller's data. With neither, `fit`
/// standardizes the features and chooses it.
struct Kernel {
  KernelFamily family = KernelFamily::gaussian;
  /// The same as one length scale of 1 / sqrt(2 gamma).
  std::optional<double> gamma{};
  int degree = 0;     ///< Polynomial and Wendland only.
  double offset = 0;  ///< Polynomial and cosine only.
  /// One for all features, or one for each.
  std::vector<double> length_scales{};

  [[nodiscard]] Kernel with_length_scales(std::vector<double> lengths) const {
    return {family, gamma, degree, offset, std::move(lengths)};
  }
  [[nodiscard]] bool has_width() const { return gamma || !length_scales.empty(); }

  bool operator==(const Kernel&) const = default;
};

/// exp(-gamma |x - z|^2) = exp(-r^2 / 2)
inline Kernel gaussian(std::optional<double> gamma = {}) { return {KernelFamily::gaussian, gamma}; }

/// exp(-r)
inline Kernel matern12(std::optional<double> gamma = {}) { return {KernelFamily::matern12, gamma}; }

/// (1 + s) exp(-s), with s = sqrt(3) r
inline Kernel matern32(std::optional<double> gamma = {}) { return {KernelFamily::matern32, gamma}; }

/// (1 + s + s^2 / 3) exp(-s), with s = sqrt(5) r
inline Kernel matern52(std::optional<double> gamma = {}) { return {KernelFamily::matern52, gamma}; }

/// 1 / sqrt(1 + r^2)
inline Kernel inverse_multiquadric(std::optional<double> gamma = {}) {
  return {KernelFamily::inverse_multiquadric, gamma};
}

/// (1 - r)^degree (1 + degree r) up to r = 1, and zero beyond. The library sets the degree to
/// max(4, features / 2 + 3), which makes the kernel positive definite.
inline Kernel wendland(std::optional<double> gamma = {}) { return {KernelFamily::wendland, gamma}; }

/// (offset + gamma <x, z>)^degree
inline Kernel polynomial(int degree, std::optional<double> gamma = {}, double offset = 1) {
  return {KernelFamily::polynomial, gamma, degree, offset};
}

/// The mean of three Gaussians, with gamma, gamma / 10 and gamma / 100. It forgives a badly chosen width.
inline Kernel multiscale(std::optional<double> gamma = {}) { return {KernelFamily::multiscale, gamma}; }

/// cos(offset + gamma <x, z>). A model on random Fourier features has this kernel, and frequencies as
/// centers.
inline Kernel cosine(std::optional<double> gamma = {}, double offset = 0) {
  return {KernelFamily::cosine, gamma, 0, offset};
}

}  // namespace greedy
