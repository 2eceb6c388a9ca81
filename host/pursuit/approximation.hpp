#pragma once

#include <unordered_map>

#include "pursuit/subspace.hpp"

namespace greedy {

/// What one step did to the approximant: f = carry * f + added.
struct Update {
  double carry;
  Combination added;
};

/// The approximant f of a target y: its values and residual on the backend, its terms on the host.
class Approximation {
 public:
  /// Starts from f = 0. The target must outlive the approximation.
  Approximation(Backend& backend, Vector<const double> target);

  [[nodiscard]] Vector<const double> target() const { return target_; }
  [[nodiscard]] Vector<const double> residual() const { return residual_; }
  [[nodiscard]] const Combination& terms() const { return terms_; }
  [[nodiscard]] double target_norm() const { return target_norm_; }
  [[nodiscard]] double residual_norm() const { return residual_norm_; }
  [[nodiscard]] double largest_error() const { return largest_error_; }

  /// An update rule writes the new f here, and then calls `rescale` and `record`.
  [[nodiscard]] Vector<double> values() const { return values_; }
  /// <y, f> / <f, f>: the multiple of f that is closest to y.
  [[nodiscard]] double best_scale() const;
  /// Multiplies the values by `factor` and refreshes the residual.
  void rescale(double factor);
  /// Brings the terms in line with the values.
  void record(const Update& update);

 private:
  Backend& backend_;
  Vector<const double> target_;
  Buffer<double> values_;
  Buffer<double> residual_;
  Combination terms_;
  std::unordered_map<Index, Index> term_of_atom_;
  double target_norm_ = 0;
  double residual_norm_ = 0;
  double largest_error_ = 0;
};

}  // namespace greedy
