#pragma once

#include "pursuit/update_rules.hpp"

namespace greedy {

/// RPSGA(co): minimize the approximation's loss over f + the span of the atoms, and then over the multiples
/// of f.
class ConvexRule final : public UpdateRule {
 public:
  ConvexRule(Backend& backend, Dictionary& dictionary, Index atoms_per_step, double cutoff);

  Update apply(Atoms atoms, Approximation& f) override;
  [[nodiscard]] bool revisits_atoms() const override { return true; }

 private:
  /// Returns what it has added to that output of f.
  Combination minimize_over_span(Approximation& f, Index output);
  /// Moves that output of f by t times `direction_`, to near the least loss on that line. Returns t.
  double minimize_along(Approximation& f, Index output, double first_trial);
  [[nodiscard]] double dot(Vector<const double> a, Vector<const double> b) const;

  Backend& backend_;
  Subspace span_;
  Buffer<double> projected_;
  Buffer<double> direction_;
  Buffer<double> trial_;
  Buffer<double> trial_descent_;
  double last_step_ = 1;  ///< About the reciprocal of the loss's curvature.
};

}  // namespace greedy
