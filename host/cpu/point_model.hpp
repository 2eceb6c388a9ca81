#pragma once

#include <cmath>
#include <vector>

#include "backend/pairs.hpp"
#include "greedy/model.hpp"

namespace greedy::cpu {

/// A model's centers and coefficients, laid out for evaluating it at one point on one thread's vector unit.
/// The calls take the parameters that it was built from. They keep their temporaries on the stack.
struct PointModel {
  /// The profile's argument is form.rate |x - z|^2, or offset + form.rate <x, z>.
  PointModel(const ModelParameters& model, const KernelForm& kernel_form, double argument_offset);

  /// Outputs [first, first + outputs), before truncation.
  void evaluate(const ModelParameters& model, const double* point, Index first, Index outputs,
                double* values) const;
  /// Their derivatives, as outputs x features.
  void differentiate(const ModelParameters& model, const double* point, double* derivative) const;

  /// Coordinate k of u(point). The explicit fma gives a center the same bits on every instruction set.
  [[nodiscard]] double coordinate(const ModelParameters& model, const double* point, Index k) const {
    if (model.metric.empty()) return (point[k] - model.shift[k]) * model.scale[k];
    double sum = 0;
    for (Index i = 0; i < features; ++i) {
      sum = std::fma((point[i] - model.shift[i]) * model.scale[i], model.metric[i * dimensions + k], sum);
    }
    return sum;
  }

  static constexpr Index kCenterGroup = 32;

  KernelForm form;
  double offset;
  Index features;
  Index dimensions;
  Index count;                       ///< Of centers, padded to whole groups by copies that have no weight.
  std::vector<double> centers;       ///< dimensions x count
  std::vector<double> coefficients;  ///< outputs x count
};

}  // namespace greedy::cpu
