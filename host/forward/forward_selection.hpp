#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "forward/candidate.hpp"
#include "forward/pivoting.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {

/// A weak orthogonal super greedy method for kernel ridge regression. A step draws a pool of rows in
/// proportion to their squared residual, orthogonalizes their atoms against the chosen ones through a growing
/// Cholesky factor, and takes the best few by pivoting.
///
/// Atoms have the inner product K'K + ridge Kcc + jitter I. For a precise candidate they have the kernel's
/// own, Kcc, which makes the same steps greedy interpolation in the Newton basis.
class ForwardSelection {
 public:
  /// Goes on from the centers of `start`, or draws from `given_centers` instead of the rows, but not both.
  /// The sample must outlive it.
  ForwardSelection(Backend& backend, const Sample& sample, const Candidate& start,
                   std::optional<Matrix<const double>> given_centers, Index capacity, std::uint64_t seed);

  /// The most atoms that a pool holds, unless a step asks for more.
  static constexpr Index kLargestPool = 512;

  /// Adds up to `count` centers, and returns how many.
  Index step(Index count);

  [[nodiscard]] Index size() const { return std::ssize(sources_); }
  [[nodiscard]] bool interpolates() const { return interpolates_; }
  /// The fit on the sample.
  [[nodiscard]] Matrix<const double> values() const { return values_; }
  /// The fit on the first `count` centers.
  [[nodiscard]] Expansion expansion(Index count) const;
  /// The fewest centers whose objective is negligibly above that of them all.
  [[nodiscard]] Index sufficient_size() const;

 private:
  /// Points that may become centers.
  struct Source {
    Matrix<const double> rows;
    Matrix<const double> points;
  };

  std::vector<Index> draw_pool(Index size);
  /// Makes centers of up to `count` of the pool, and returns their positions in the source.
  std::vector<Index> admit(const Source& source, std::span<const Index> pool, Index count);
  /// Writes the pool's inner products with the chosen atoms, with itself and with the target.
  void correlate(Matrix<const double> points, Matrix<double> cross, Matrix<double> gram,
                 Matrix<double> moments);
  [[nodiscard]] Buffer<double> coefficients(Index count) const;
  void refresh_fit();

  Backend& backend_;
  Sample sample_;
  ScaledKernel kernel_;
  double ridge_;
  bool interpolates_;
  bool draws_rows_;
  std::uint64_t seed_;
  double weight_;
  Buffer<double> start_centers_;
  EmbeddedPairs<double> embedded_;  ///< The rows, and the given or starting centers.
  Source source_;
  Buffer<double> available_;
  Buffer<double> target_;  ///< Weighted, as are the columns and the residual.
  Buffer<double> values_;
  Buffer<double> residual_;
  Buffer<double> columns_;
  Buffer<double> points_;
  Buffer<double> factor_;
  Buffer<double> coordinates_;  ///< R^-T times the moments.
  Scratch<double> pool_columns_;
  Scratch<Index> indices_;
  std::vector<double> centers_;
  std::vector<Index> sources_;
  std::vector<double> objectives_;  ///< With 0, 1, ... centers.
  Index steps_ = 0;
};

}  // namespace greedy
