#pragma once

#include <array>
#include <optional>

namespace greedy {

enum class KernelFamily { gaussian, polynomial, multiscale, cosine };

inline constexpr std::array kKernelFamilies{KernelFamily::gaussian, KernelFamily::polynomial,
                                            KernelFamily::multiscale, KernelFamily::cosine};

/// A kernel function. Make one with the functions below.
struct Kernel {
  KernelFamily family = KernelFamily::gaussian;
  /// In the units of the caller's data. Left unset, `fit` standardizes the features and chooses it.
  std::optional<double> gamma{};
  int degree = 0;     ///< Polynomial only.
  double offset = 0;  ///< Polynomial and cosine only.

  bool operator==(const Kernel&) const = default;
};

/// exp(-gamma |x - z|^2)
inline Kernel gaussian(std::optional<double> gamma = {}) { return {KernelFamily::gaussian, gamma}; }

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
