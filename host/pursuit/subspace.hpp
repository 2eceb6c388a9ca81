#pragma once

#include <vector>

#include "pursuit/dictionary.hpp"

namespace greedy {

/// A linear combination of atoms, on the host.
struct Combination {
  std::vector<Index> atoms{};
  std::vector<double>
      coefficients{};  ///< atoms x outputs, row-major. Of the atoms as the dictionary has them.
  std::vector<double> norms{};

  [[nodiscard]] Index size() const { return std::ssize(atoms); }

  void scale_outputs(const std::vector<double>& factors) {
    for (std::size_t i = 0; i < coefficients.size(); ++i) coefficients[i] *= factors[i % factors.size()];
  }
};

/// The span of some atoms, and the normal equations for projecting a target on it.
/// The equations are those of the normalized atoms.
class Subspace {
 public:
  /// `cutoff` applies to singular values, relative to the largest.
  Subspace(Backend& backend, Dictionary& dictionary, Index capacity, Index outputs, double cutoff);

  static double bytes(Index rows, Index capacity, Index outputs);

  [[nodiscard]] Index size() const { return std::ssize(atoms_); }
  /// Only the upper triangle is filled.
  [[nodiscard]] Matrix<const double> gram() const { return gram_.corner(size()); }

  /// Starts over with these atoms, and solves as `solve_truncated` does.
  void project(Matrix<const double> target, Atoms atoms) {
    atoms_.clear();
    append(atoms, target);
    solve_truncated();
  }
  /// `target` must be the same as for the earlier atoms.
  void append(Atoms atoms, Matrix<const double> target);

  /// Solves for the projection of least norm, without the directions under the cutoff.
  void solve_truncated();
  /// The same for another target, after `solve_truncated`.
  void solve_truncated_for(Matrix<const double> target);
  /// Solves for the projection, given R with R'R = gram().
  void solve_factored(Matrix<const double> factor);
  /// out = the solved projection + `keep` * out. Returns the projection in terms of the atoms.
  Combination add_projection(double keep, Matrix<double> out);

 private:
  void apply_truncated_inverse();

  Backend& backend_;
  Dictionary& dictionary_;
  double cutoff_;
  std::vector<Index> atoms_;
  Buffer<double> columns_;
  Buffer<double> gram_;
  Buffer<double> eigenvectors_;
  Buffer<double> eigenvalues_;
  Buffer<double> norms_;
  Buffer<double> moments_;  ///< <atom, target> / |atom|
  Buffer<double> rotated_;
  Buffer<double> solution_;
};

}  // namespace greedy
