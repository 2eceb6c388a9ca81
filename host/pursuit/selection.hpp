// The first half of a greedy step: which atoms to use.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "greedy/fit.hpp"
#include "pursuit/screen.hpp"

namespace greedy {

/// Atoms, best first, with their scores |<r, atom>| / |atom|, in the 2-norm over outputs.
struct Ranking {
  std::vector<Index> atoms;
  std::vector<double> scores;

  [[nodiscard]] Index size() const { return std::ssize(atoms); }
};

class Selection {
 public:
  Selection(const Selection&) = delete;
  Selection& operator=(const Selection&) = delete;
  virtual ~Selection() = default;

  /// Up to `count` distinct atoms in ascending order, or none if the residual is orthogonal to them all.
  /// `step` is counted from 0.
  std::vector<Index> choose(Matrix<const double> residual, Index count, Index step);

  /// Keeps `atoms` from being chosen again.
  void exclude(Atoms atoms);

  [[nodiscard]] Index available() const { return available_; }
  [[nodiscard]] Index double_sweeps() const { return double_sweeps_; }

 protected:
  /// `usable` is 1 for each atom that may be chosen and 0 for the others.
  Selection(Backend& backend, Buffer<double> usable);

  /// Ranks at least the `count` atoms to choose.
  virtual Ranking rank(Matrix<const double> residual, Index count, Index step) = 0;

  /// The `count` largest of `scores`, less any that are unavailable.
  Ranking top(Vector<const double> scores, Index count);
  /// Ranks all atoms by |products| * weights.
  Ranking top_weighted(Matrix<const double> products, Vector<const double> weights, Index count);
  /// Ranks the atoms of `pool`, to which the vectors' rows correspond.
  Ranking top_of_pool(Atoms pool, Matrix<const double> products, Vector<const double> weights, Index count);
  /// Divides `weights` by the norms. Returns the tally of `reductions::WeighByNorm`.
  Tally weigh_by_norm(Vector<const double> squared_norms, Vector<double> weights);
  /// The rows of `weights_` for `pool`, valid until the next call.
  Vector<double> pool_weights(Atoms pool);

  Backend& backend_;
  Buffer<double> weights_;  ///< 0 for an atom that cannot be chosen.
  Index available_;
  Index double_sweeps_ = 0;

 private:
  Scratch<Index> indices_;
  Scratch<double> scores_;
  Scratch<double> top_scores_;
  Scratch<double> pool_weights_;
};

/// Scores every atom. The weakest chosen atom is certified to reach t times the best one left out.
///
/// Given a screen, scores are first estimated in single precision, with a bound on their
/// error. Only atoms too close to call are scored again in double, and all of them only if those are many.
class SweepSelection final : public Selection {
 public:
  SweepSelection(Backend& backend, Dictionary& dictionary, std::unique_ptr<Screen> screen,
                 Buffer<double> usable, Index outputs, Weakness weakness);

 private:
  Ranking rank(Matrix<const double> residual, Index count, Index step) override;
  std::optional<Ranking> rank_by_screening(Matrix<const double> residual, Index count, double weakness);
  Ranking rescore(std::vector<Index> pool, Matrix<const double> residual, Index count);

  Dictionary& dictionary_;
  std::unique_ptr<Screen> screen_;
  Weakness weakness_;
  /// Screening moves a score by at most this, per unit of the screened vector's norm.
  double screening_error_ = 0;
  /// The residual at the last double sweep, and its products. Only the change since then is screened,
  /// so the error shrinks with the steps, long after the residual has stopped shrinking.
  Buffer<double> anchor_;
  Buffer<double> anchor_products_;
  Buffer<double> change_;
  Buffer<double> products_;
};

/// Scores a sample of the training rows, drawn in proportion to their squared residual, in precision T.
template <class T>
class SampledSelection final : public Selection {
 public:
  SampledSelection(Backend& backend, const Pairs<T>& pairs, Vector<const double> root_weights,
                   Buffer<double> usable, Index candidates, std::uint64_t seed);

 private:
  Ranking rank(Matrix<const double> residual, Index count, Index step) override;

  KernelColumns<T> kernel_;
  RowWeights row_weights_;
  Index candidates_;
  std::uint64_t seed_;
  Buffer<double> keys_;
  Buffer<double> squared_weights_;
  Scratch<double> sums_;
};

/// The atoms that are usually enough to hold all close calls.
constexpr Index usual_pool(Index count) { return std::max<Index>(4 * count, 128); }
/// Scoring more than this again would cost a good part of a double sweep, without shrinking later bounds.
constexpr Index largest_pool(Index atoms, Index count) { return std::max(usual_pool(count), atoms / 16); }

/// Screening is not worth its time if it can move a score by more than this fraction of |r|.
inline constexpr double kLargestScreeningError = 1e-2;

}  // namespace greedy
