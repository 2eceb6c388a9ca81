#pragma once

#include <numbers>

#include "backend/matrix.hpp"
#include "greedy/kernel.hpp"

namespace greedy {

/// How two embedded points give the argument u of a kernel's profile.
enum class Pairing {
  difference,     ///< u = rate |x - z|^2: accurate anywhere, two operations per feature.
  expansion,      ///< u = bias(x) + bias(z) - <x, z>: one operation per feature, accurate near the origin.
  inner_product,  ///< u = bias(x) + bias(z) + <x, z>
};

/// Whether a kernel depends on the distance between points, and not on their inner product.
constexpr bool is_radial(KernelFamily family) {
  return family != KernelFamily::polynomial && family != KernelFamily::cosine;
}

/// Only these take `Pairing::expansion`: a root would magnify its rounding near zero.
constexpr bool is_gaussian(KernelFamily family) {
  return family == KernelFamily::gaussian || family == KernelFamily::multiscale;
}

/// A kernel as backends see it, with its length scales already folded into the coordinates.
struct KernelForm {
  KernelFamily family = KernelFamily::gaussian;
  Pairing pairing = Pairing::difference;
  double rate = 1;
  int degree = 0;
};

/// The matrix K[i, j] = kernel(x[i], z[j]), unevaluated. Each point is a row of coordinates and then its
/// bias.
template <class T>
struct Pairs {
  KernelForm form;
  Matrix<const T> x;
  Matrix<const T> z;

  [[nodiscard]] Index features() const { return x.columns() - 1; }
  [[nodiscard]] bool symmetric() const { return x == z; }
  [[nodiscard]] Pairs transposed() const { return {form, z, x}; }
  [[nodiscard]] Pairs row_range(Index first, Index count) const {
    return {form, x.row_range(first, count), z};
  }
};

/// Whether a product uses the kernel's values or their squares, which give the norms of its columns.
enum class Entries { plain, squared };

/// No backend adds more single-precision terms than this before carrying the sum over to double.
/// The error bound that certifies a screened selection rests on it.
inline constexpr Index kLongestSingleSum = 256;

/// Backends may return zero for a Gaussian under 2^-limit, which keeps slow subnormals out of later sums.
template <class T>
inline constexpr T kUnderflowExponent = sizeof(T) == sizeof(float) ? 100 : 500;

inline constexpr double kLn2 = std::numbers::ln2;

/// 1.5 times 2^(mantissa bits). Adding it rounds to an integer, and leaves that integer in the low bits.
template <class T>
inline constexpr T kRounder = sizeof(T) == sizeof(float) ? 0x1.8p23 : 0x1.8p52;

}  // namespace greedy
