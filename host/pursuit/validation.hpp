#pragma once

#include "pursuit/approximation.hpp"
#include "training/errors.hpp"

namespace greedy {

/// Follows a pursuit on rows that it does not fit, and remembers its best iterate there.
class Validation {
 public:
  Validation(Backend& backend, const Pairs<double>& pairs, const Sample& rows, const ErrorMeter& meter,
             Loss loss);

  /// `terms` are the approximant's after `update`.
  void follow(const Update& update, const Combination& terms);

  [[nodiscard]] const Errors& errors() const { return errors_; }
  [[nodiscard]] const Errors& best_errors() const { return best_errors_; }
  [[nodiscard]] Index best_step() const { return best_step_; }
  [[nodiscard]] const Combination& best_terms() const { return best_terms_; }
  [[nodiscard]] Index steps_since_gain() const { return steps_ - gain_step_; }

 private:
  Backend& backend_;
  KernelColumns<double> kernel_;
  Sample rows_;
  const ErrorMeter& meter_;
  double margin_;  ///< By which an iterate must beat the best so far.
  Buffer<double> values_;
  Buffer<double> added_;
  Scratch<double> coefficients_;
  Index steps_ = 0;
  Errors errors_;
  Errors best_errors_;
  Index best_step_ = 0;
  Combination best_terms_;
  Errors gain_errors_;  ///< At the last gain that was large enough to count.
  Index gain_step_ = 0;
};

}  // namespace greedy
