#pragma once

#include <cstdint>
#include <vector>

#include "backend/buffer.hpp"

namespace greedy {

/// A radial kernel's matrix among some points, K = U + I + U', with U stored in 16 bits.
///
/// The entries lie in [0, 1], so they are kept in fixed point. From 1/32 up that is at least as accurate as a
/// half-precision float, and those entries carry a column's norm.
class KernelTriangle {
 public:
  /// What storing adds to the error of an entry: half a step, and the rounding on the way there.
  static constexpr double kError = 0.51 / maps::QuantizeUpper::kSteps;

  KernelTriangle(Backend& backend, const Pairs<float>& pairs);

  static double bytes(Index size);

  /// out = K v
  void multiply(Vector<const double> v, Vector<double> out);

 private:
  Backend& backend_;
  std::vector<Buffer<std::uint16_t>> panels_;  ///< Runs of U's columns, each down to its end of the diagonal.
  Buffer<double> sums_;
};

}  // namespace greedy
