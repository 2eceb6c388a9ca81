#pragma once

#include <optional>

#include "greedy/fit.hpp"
#include "pursuit/dictionary.hpp"
#include "pursuit/kernel_triangle.hpp"

namespace greedy {

/// A cheaper way to correlate with kernel columns: in low precision, with a bound on the error.
/// The points must outlive it.
class Screen {
 public:
  Screen(Backend& backend, const Pairs<double>& exact, const Pairs<float>& rounded,
         Vector<const double> root_weights, RoundingBound bound, Storage storage);

  [[nodiscard]] const RoundingBound& bound() const { return bound_; }
  /// out = K' v, within the bound.
  void estimate(Matrix<const double> v, Matrix<double> out);
  /// The same in double, for a few atoms.
  void rescore(Atoms atoms, Matrix<const double> v, Matrix<double> out);

 private:
  Backend& backend_;
  KernelColumns<double> exact_;
  Pairs<float> rounded_;
  RowWeights weights_;
  RoundingBound bound_;
  Buffer<float> singles_;
  std::optional<KernelTriangle> triangle_;
};

}  // namespace greedy
