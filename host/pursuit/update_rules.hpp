// The second half of a greedy step: what to do with the chosen atoms.
#pragma once

#include "pursuit/approximation.hpp"

namespace greedy {

class UpdateRule {
 public:
  UpdateRule() = default;
  UpdateRule(const UpdateRule&) = delete;
  UpdateRule& operator=(const UpdateRule&) = delete;
  virtual ~UpdateRule() = default;

  /// Moves the values and the residual of `f`, and says how its terms change.
  virtual Update apply(Atoms atoms, Approximation& f) = 0;
  /// Whether choosing an atom a second time can help.
  [[nodiscard]] virtual bool revisits_atoms() const = 0;
};

/// RPSGA: add the projection of the residual on the atoms, then rescale.
class RescaledRule final : public UpdateRule {
 public:
  RescaledRule(Backend& backend, Dictionary& dictionary, Index atoms_per_step, Index outputs, double cutoff)
      : span_(backend, dictionary, atoms_per_step, outputs, cutoff) {}

  Update apply(Atoms atoms, Approximation& f) override;
  [[nodiscard]] bool revisits_atoms() const override { return true; }

 private:
  Subspace span_;
};

/// OSGA: project the target on all atoms chosen so far.
class OrthogonalRule final : public UpdateRule {
 public:
  OrthogonalRule(Backend& backend, Dictionary& dictionary, Index most_atoms, Index outputs, double cutoff);

  static double bytes(Index rows, Index most_atoms, Index outputs, Index atoms_per_step);

  Update apply(Atoms atoms, Approximation& f) override;
  [[nodiscard]] bool revisits_atoms() const override { return false; }

 private:
  /// Extends the Cholesky factor by the last `count` atoms. Returns whether it is still certain that the
  /// cutoff would drop nothing.
  bool extend_factor(Index count);

  Backend& backend_;
  double cutoff_;
  Subspace span_;
  Buffer<double> factor_;
  Scratch<double> inverse_columns_;
  double inverse_trace_ = 0;  ///< Of the Gram matrix.
  bool well_conditioned_ = true;
};

}  // namespace greedy
