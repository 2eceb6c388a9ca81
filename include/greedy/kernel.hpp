#pragma once

#include <optional>

namespace greedy {

enum class KernelFamily { gaussian, polynomial };

/// A kernel function. Make one with `gaussian` or `polynomial`.
struct Kernel {
  KernelFamily family = KernelFamily::gaussian;
  /// In the units of the caller's data. Left unset, `fit` standardizes the features and chooses it.
  std::optional<double> gamma{};
  int degree = 0;     ///< Polynomial only.
  double offset = 0;  ///< Polynomial only.

  bool operator==(const Kernel&) const = default;
};

/// exp(-gamma |x - z|^2)
inline Kernel gaussian(std::optional<double> gamma = {}) { return {KernelFamily::gaussian, gamma}; }

/// (offset + gamma <x, z>)^degree
inline Kernel polynomial(int degree, std::optional<double> gamma = {}, double offset = 1) {
  return {KernelFamily::polynomial, gamma, degree, offset};
}

}  // namespace greedy
