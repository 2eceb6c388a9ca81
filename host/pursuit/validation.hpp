#pragma once

#include "pursuit/approximation.hpp"

namespace greedy {

/// Follows a pursuit on rows that it does not fit, and remembers its best iterate there.
class Validation {
 public:
  /// Predictions are truncated to [-bound, bound].
  Validation(Backend& backend, const Pairs<double>& pairs, Vector<const double> target, double bound);

  /// `terms` are the approximant's after `update`.
  void follow(const Update& update, const Combination& terms);

  [[nodiscard]] double rmse() const { return rmse_; }
  [[nodiscard]] double best_rmse() const { return best_rmse_; }
  [[nodiscard]] Index best_step() const { return best_step_; }
  [[nodiscard]] const Combination& best_terms() const { return best_terms_; }
  [[nodiscard]] Index steps_since_gain() const { return steps_ - gain_step_; }

 private:
  [[nodiscard]] double measure() const;

  Backend& backend_;
  KernelColumns<double> kernel_;
  Vector<const double> target_;
  double bound_;
  Buffer<double> values_;
  Buffer<double> added_;
  Scratch<double> coefficients_;
  Index steps_ = 0;
  double rmse_ = 0;
  double best_rmse_ = 0;
  Index best_step_ = 0;
  Combination best_terms_;
  double gain_rmse_ = 0;  ///< At the last gain that was large enough to count.
  Index gain_step_ = 0;
};

}  // namespace greedy
