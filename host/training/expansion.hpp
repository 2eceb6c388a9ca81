#pragma once

#include <vector>

#include "greedy/model.hpp"
#include "kernel/scaled_kernel.hpp"
#include "training/rows.hpp"

namespace greedy {

/// A model in the making, on the host. It predicts the scaled targets.
struct Expansion {
  ScaledKernel kernel;
  std::vector<double> centers{};       ///< Row-major, in the caller's units.
  std::vector<double> coefficients{};  ///< centers x outputs, row-major.
  /// Each center's row in the sample or among the given centers, or `kMovedCenter`.
  std::vector<Index> sources{};

  [[nodiscard]] Index size() const { return std::ssize(sources); }
};

Buffer<double> predict(Backend& backend, const Expansion& expansion, const Sample& sample);

/// Where each output is truncated, in the target's units.
struct Bounds {
  std::vector<double> lower;
  std::vector<double> upper;

  static Bounds none(Index outputs);
  static Bounds range_of_targets(const TargetScale& scale) { return {scale.least, scale.greatest}; }
  /// intercept +- `reach`, which defaults to the largest |y - intercept|.
  static Bounds about_intercept(const TargetScale& scale, std::optional<double> reach);
};

ModelParameters make_parameters(Expansion expansion, const TargetScale& scale, Bounds bounds);

}  // namespace greedy
