#pragma once

#include <vector>

#include "pursuit/dictionary.hpp"

namespace greedy {

/// A linear combination of atoms, on the host.
struct Combination {
  std::vector<Index> atoms{};
  std::vector<double> coefficients{};  ///< Of the atoms as the dictionary has them, not normalized.
  std::vector<double> norms{};

  [[nodiscard]] Index size() const { return std::ssize(atoms); }
};

/// The span of some atoms, and the normal equations for projecting one vector on it.
/// The equations are those of the normalized atoms.
class Subspace {
 public:
  /// `cutoff` applies to singular values, relative to the largest.
  Subspace(Backend& backend, Dictionary& dictionary, Index capacity, double cutoff);

  static double bytes(Index rows, Index capacity);

  [[nodiscard]] Index size() const { return std::ssize(atoms_); }
  /// Only the upper triangle is filled.
  [[nodiscard]] Matrix<const double> gram() const { return gram_.corner(size()); }

  void clear() { atoms_.clear(); }
  /// `vector` must be the same in all calls since `clear`.
  void append(Atoms atoms, Vector<const double> vector);

  /// Solves for the projection of least norm, without the directions under the cutoff.
  void solve_truncated();
  /// Solves for the projection, given R with R'R = gram().
  void solve_factored(Matrix<const double> factor);
  /// out = the solved projection + `keep` * out. Returns the projection in terms of the atoms.
  Combination add_projection(double keep, Vector<double> out);

 private:
  Backend& backend_;
  Dictionary& dictionary_;
  double cutoff_;
  std::vector<Index> atoms_;
  Buffer<double> columns_;
  Buffer<double> gram_;
  Buffer<double> eigenvectors_;
  Buffer<double> eigenvalues_;
  Buffer<double> norms_;
  Buffer<double> moments_;  ///< <atom, vector> / |atom|
  Buffer<double> rotated_;
  Buffer<double> solution_;
};

}  // namespace greedy
