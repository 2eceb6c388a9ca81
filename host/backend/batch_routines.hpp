// Sparse coding, written once for every backend. `Backend::run_each` gives each item of a batch to a team of
// "backend/routines.hpp", so on a GPU all signals advance together, one block each. Teams have one more
// operation:
//   best(count, values, weights)   the first i with the largest |values[i]| weights[i], or -1 if all are zero
#pragma once

#include <cmath>
#include <variant>

#include "backend/routines.hpp"

namespace greedy::routines {

/// Some columns of a matrix, for `combine`.
struct PickedColumns {
  Elements<const double> all;
  const Index* picks;

  GREEDY_SHARED const double& operator()(Index row, Index column) const { return all(row, picks[column]); }
};

/// Divides a column by its norm, unless that is zero, without overflow or underflow on the way.
struct NormalizeColumn {
  Index rows;
  Elements<double> columns;
  Elements<const double> ones;
  Elements<double> norms;

  template <class Team>
  GREEDY_DEVICE void operator()(Team team, Index item) const {
    double* column = &columns(0, item);
    double unit = 1;
    double norm = std::sqrt(team.dot(rows, column, column));
    if (!(norm > 1e-100 && norm < 1e100)) {
      const Index peak = team.best(rows, column, ones.data);
      unit = peak >= 0 ? std::fabs(column[peak]) : 1;
      team.each(rows, [&](Index i) { column[i] /= unit; });
      norm = std::sqrt(team.dot(rows, column, column));
    }
    const double factor = norm > 0 ? 1 / norm : 0;
    team.each(rows, [&](Index i) { column[i] *= factor; });
    team.each(1, [&](Index) { norms[item] = unit * norm; });
  }
};

enum class Rule { pure, relaxed, freely_relaxed, rescaled, orthogonal };

/// What all signals share. Atoms and signals have unit norm, or are zero.
struct CodingProblem {
  Rule rule;
  Index rows;
  Index atoms;
  Index atoms_per_step;
  Index span_capacity;     ///< The most atoms in one projection.
  Index support_capacity;  ///< The most distinct atoms.
  Index max_iterations;
  double tolerance;
  double cutoff;
  double radius;  ///< In the caller's units.
  Index weakness_count;
  Elements<const double> weakness;
  Elements<const double> dictionary;
  Elements<const double> gram;  ///< If it is null, the caller refreshes the products before each step.
};

/// The rows of `CodingState::counters`.
enum Counter : int { iterations_row, support_size_row, end_row, counter_rows };
/// The values of the counter `end_row`.
enum End : int { running, within_tolerance, support_full, last_iteration, exhausted };

/// One column for each signal.
struct CodingState {
  Elements<const double> signal;
  Elements<const double> signal_norm;      ///< One row for each signal, before it was normalized.
  Elements<const double> signal_products;  ///< D'y, with a Gram matrix.
  Elements<double> fitted;
  Elements<double> residual;
  Elements<double> products;  ///< D'r
  Elements<double> weights;   ///< Of each atom's score.
  Elements<double> inverse;   ///< R^-1, where R'R is the span's Gram matrix.
  Elements<double> scratch;   ///< 2 span_capacity
  Elements<Index> tried;      ///< atoms_per_step
  Elements<Index> span;
  Elements<Index> support;
  Elements<double> coefficients;
  Elements<double> residual_norms;  ///< After each step of this call.
  Elements<Index> counters;
};

/// One greedy algorithm on one signal.
template <class Team>
class SignalPursuit {
 public:
  /// A residual or a product this small is rounding.
  static constexpr double kVanished = 1e-14;

  GREEDY_DEVICE SignalPursuit(const CodingProblem& problem, const CodingState& state, Index item, bool begins)
      : problem_(problem),
        state_(state),
        item_(item),
        iterations_(begins ? 0 : state.counters(iterations_row, item)),
        size_(begins ? 0 : state.counters(support_size_row, item)) {
    if (!begins) return;
    Team::each(problem.rows, [&](Index i) { of(state.fitted)[i] = 0; });
    if (has_gram()) {
      Team::each(problem.atoms, [&](Index i) { of(state.products)[i] = of(state.signal_products)[i]; });
    }
  }

  GREEDY_DEVICE void advance(Index steps) {
    End end = reason_to_end(residual_norm());
    for (Index step = 0; step < steps && end == running; ++step) {
      if (!select()) {
        end = exhausted;
        break;
      }
      project();
      record(update());
      ++iterations_;
      const double norm = residual_norm();
      Team::each(1, [&](Index) { of(state_.residual_norms)[step] = norm; });
      end = reason_to_end(norm);
    }
    Team::each(1, [&](Index) {
      of(state_.counters)[iterations_row] = iterations_;
      of(state_.counters)[support_size_row] = size_;
      of(state_.counters)[end_row] = end;
    });
  }

 private:
  template <class T>
  [[nodiscard]] GREEDY_DEVICE T* of(Elements<T> columns) const {
    return &columns(0, item_);
  }
  [[nodiscard]] GREEDY_DEVICE bool has_gram() const { return problem_.gram.data != nullptr; }
  [[nodiscard]] GREEDY_DEVICE bool is_orthogonal() const { return problem_.rule == Rule::orthogonal; }
  [[nodiscard]] GREEDY_DEVICE const double* atom(Index index) const { return &problem_.dictionary(0, index); }
  /// The coefficients, on the span, of what this step adds.
  [[nodiscard]] GREEDY_DEVICE double* added() const { return of(state_.scratch); }
  [[nodiscard]] GREEDY_DEVICE double* rotated() const { return added() + problem_.span_capacity; }

  [[nodiscard]] GREEDY_DEVICE Elements<double> inverse() const {
    Elements<double> square = state_.inverse.from_column(item_);
    square.stride = problem_.span_capacity;
    return square;
  }

  [[nodiscard]] GREEDY_DEVICE double dot(const double* a, const double* b) const {
    return Team::dot(problem_.rows, a, b);
  }
  [[nodiscard]] GREEDY_DEVICE double residual_norm() const {
    return std::sqrt(dot(of(state_.residual), of(state_.residual)));
  }

  [[nodiscard]] GREEDY_DEVICE End reason_to_end(double norm) const {
    if (norm <= problem_.tolerance || norm <= kVanished) return within_tolerance;
    if (size_ == problem_.support_capacity) return support_full;
    return iterations_ == problem_.max_iterations ? last_iteration : running;
  }

  [[nodiscard]] GREEDY_DEVICE double weakness(Index iteration) const {
    return problem_.weakness[iteration < problem_.weakness_count ? iteration : problem_.weakness_count - 1];
  }

  /// Puts the best atoms into the span. An atom that was tried has the weight 0 for this step, or for good if
  /// an orthogonal rule has decided on it. Returns false if none can help.
  GREEDY_DEVICE bool select() {
    double* weights = of(state_.weights);
    const double t = weakness(iterations_);
    if (iterations_ == 0 || (!is_orthogonal() && t != weakness(iterations_ - 1))) {
      Team::each(problem_.atoms, [&](Index i) { weights[i] = t; });
      Team::each(size_, [&](Index i) { weights[of(state_.support)[i]] = 1; });
    }
    const Index known = is_orthogonal() ? size_ : 0;
    const Index room = problem_.support_capacity - size_;
    const Index wanted = problem_.atoms_per_step < room ? problem_.atoms_per_step : room;
    Index resting = 0;
    span_size_ = known;
    for (Index tries = 0; (tries < wanted || span_size_ == known) && span_size_ < problem_.span_capacity;
         ++tries) {
      const Index best = Team::best(problem_.atoms, of(state_.products), weights);
      if (best < 0 || (span_size_ == known && std::fabs(of(state_.products)[best]) <= kVanished)) break;
      // The runners-up are often the best atom's neighbors. In a span that is kept they would use up all of
      // the conditioning, so they must meet the root of the cutoff or wait.
      const bool may_wait = is_orthogonal() && span_size_ > known;
      const Index before = span_size_;
      admit(best, may_wait ? problem_.cutoff : problem_.cutoff * problem_.cutoff);
      const bool rests = !is_orthogonal() || (may_wait && span_size_ == before);
      Team::each(1, [&](Index) {
        weights[best] = 0;
        if (rests) of(state_.tried)[resting] = best;
      });
      if (rests) ++resting;
    }
    Team::each(resting,
               [&](Index i) { weights[of(state_.tried)[i]] = slot_of(of(state_.tried)[i]) < size_ ? 1 : t; });
    return span_size_ > known;
  }

  /// Extends the span, unless a squared singular value would fall under `least`. A new column of R^-1 with
  /// the norm c shows that some singular value is at most 1 / c.
  GREEDY_DEVICE void admit(Index index, double least) {
    const Index size = span_size_;
    const Index* span = of(state_.span);
    double* products = added();
    if (has_gram()) {
      Team::each(size, [&](Index i) { products[i] = problem_.gram(span[i], index); });
    } else {
      Team::dot_columns(problem_.rows, size, PickedColumns{problem_.dictionary, span}, atom(index),
                        [&](Index i, double value) { products[i] = value; });
    }
    rotate(products);
    const double distance = 1 - Team::dot(size, rotated(), rotated());
    if (!(distance > least)) return;
    Team::each(size, [&](Index j) { inverse()(size, j) = 0; });
    extend_inverse(Team{}, inverse(), size, rotated(), std::sqrt(distance));
    if (least * Team::dot(size + 1, &inverse()(0, size), &inverse()(0, size)) > 1) return;
    Team::each(1, [&](Index) { of(state_.span)[size] = index; });
    ++span_size_;
  }

  /// rotated = R^-T products
  GREEDY_DEVICE void rotate(const double* products) const {
    Team::dot_columns(span_size_, span_size_, inverse(), products,
                      [&](Index j, double value) { rotated()[j] = value; });
  }

  /// The residual's projection on the span. Projecting r, and not y, on an orthogonal rule's old atoms too
  /// corrects the rounding of earlier steps.
  GREEDY_DEVICE void project() const {
    Team::each(span_size_, [&](Index i) { added()[i] = of(state_.products)[of(state_.span)[i]]; });
    rotate(added());
    Team::combine(span_size_, span_size_, 1, inverse(), rotated(), 0, added());
  }

  /// The weights of the old f and of this step's one atom.
  struct Mix {
    double carry;
    double along;
  };

  /// RGA: (1 - 1 / k) f + (radius / k) sign(<r, a>) a
  [[nodiscard]] GREEDY_DEVICE Mix relax() const {
    constexpr double kLargestRadius = 1e100;  // Its square is finite.
    const auto k = static_cast<double>(iterations_ + 1);
    const double radius = std::fmin(problem_.radius / state_.signal_norm[item_], kLargestRadius);
    return {1 - 1 / k, std::copysign(radius / k, added()[0])};
  }

  /// GAFR: the projection of y on the span of f and a.
  [[nodiscard]] GREEDY_DEVICE Mix relax_freely() const {
    const double* f = of(state_.fitted);
    const double squared = dot(f, f);
    const double overlap = dot(f, atom(of(state_.span)[0]));
    const double missed = dot(f, of(state_.residual));
    const double distance = 1 - overlap * overlap / squared;
    if (!(distance > problem_.cutoff * problem_.cutoff)) return {1, added()[0]};
    const double along = (added()[0] - overlap * missed / squared) / distance;
    return {1 + (missed - along * overlap) / squared, along};
  }

  /// f = carry f + added, after the rule has had its say on both. Returns the carry.
  [[nodiscard]] GREEDY_DEVICE double update() const {
    double* f = of(state_.fitted);
    const double* y = of(state_.signal);
    double carry = 1;
    if (iterations_ > 0 && (problem_.rule == Rule::relaxed || problem_.rule == Rule::freely_relaxed)) {
      const Mix mix = problem_.rule == Rule::relaxed ? relax() : relax_freely();
      Team::each(1, [&](Index) { added()[0] = mix.along; });
      carry = mix.carry;
    }
    Team::combine(problem_.rows, span_size_, 1, PickedColumns{problem_.dictionary, of(state_.span)}, added(),
                  carry, f);

    const double scale = problem_.rule == Rule::rescaled ? dot(y, f) / dot(f, f) : 1;
    Team::each(problem_.rows, [&](Index i) { of(state_.residual)[i] = y[i] - (f[i] *= scale); });
    Team::each(span_size_, [&](Index i) { added()[i] *= scale; });
    return carry * scale;
  }

  /// Brings the coefficients and the products in line with f.
  GREEDY_DEVICE void record(double carry) {
    double* coefficients = of(state_.coefficients);
    const Index* span = of(state_.span);
    if (is_orthogonal()) {
      Team::each(span_size_, [&](Index i) {
        coefficients[i] = (i < size_ ? coefficients[i] : 0) + added()[i];
        of(state_.support)[i] = span[i];
      });
      size_ = span_size_;
    } else {
      Team::each(size_, [&](Index i) { coefficients[i] *= carry; });
      for (Index i = 0; i < span_size_; ++i) {
        const Index slot = slot_of(span[i]);
        Team::each(1, [&](Index) {
          coefficients[slot] = (slot < size_ ? coefficients[slot] : 0) + added()[i];
          of(state_.support)[slot] = span[i];
          of(state_.weights)[span[i]] = 1;
        });
        if (slot == size_) ++size_;
      }
    }
    if (!has_gram()) return;
    double* products = of(state_.products);
    if (carry != 1) {
      Team::each(problem_.atoms, [&](Index i) {
        products[i] = carry * products[i] + (1 - carry) * of(state_.signal_products)[i];
      });
    }
    Team::combine(problem_.atoms, span_size_, -1, PickedColumns{problem_.gram, span}, added(), 1, products);
  }

  /// The atom's position in the support, or the support's size.
  [[nodiscard]] GREEDY_DEVICE Index slot_of(Index index) const {
    Index slot = 0;
    while (slot < size_ && of(state_.support)[slot] != index) ++slot;
    return slot;
  }

  const CodingProblem& problem_;
  const CodingState& state_;
  Index item_;
  Index iterations_;
  Index size_;  ///< Of the support.
  Index span_size_ = 0;
};

/// Up to `steps` more steps on each signal that has not ended. At the beginning, the residuals must be the
/// signals.
struct AdvanceSignal {
  CodingProblem problem;
  CodingState state;
  Index steps;
  bool begins;

  template <class Team>
  GREEDY_DEVICE void operator()(Team /*team*/, Index item) const {
    if (begins || state.counters(end_row, item) == running)
      SignalPursuit<Team>(problem, state, item, begins).advance(steps);
  }
};

}  // namespace greedy::routines

namespace greedy {

using BatchRoutine = std::variant<routines::NormalizeColumn, routines::AdvanceSignal>;

}  // namespace greedy
