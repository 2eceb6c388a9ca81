#include "pursuit/convex_rule.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace greedy {
namespace {

constexpr int kMostDirections = 12;
/// Of the squared norm of the first projected gradient.
constexpr double kSmallGradient = 1e-6;

constexpr int kMostTrials = 50;
/// Of the slope at the start of a line.
constexpr double kSmallSlope = 0.01;
constexpr double kLargestGrowth = 100;

/// Looks for the zero of a convex function's derivative by secants, within a bracket once it has one.
class Bracket {
 public:
  /// Slopes here are those of descent: positive before the zero.
  explicit Bracket(double first_slope) : low_slope_(first_slope) {}

  [[nodiscard]] bool is_closed() const { return !std::isinf(high_); }

  /// Given the slope at t, or NaN if t is outside the domain.
  double next(double t, double slope) {
    const double secant = t + slope * (t - low_) / (low_slope_ - slope);
    if (slope > 0) {
      low_ = t;
      low_slope_ = slope;
    } else {
      high_ = t;
    }
    if (!is_closed()) return secant > t ? std::min(secant, kLargestGrowth * t) : kLargestGrowth * t;
    // Every third trial bisects, since secants can creep along one end.
    if (++trials_ % 3 != 0 && secant > low_ && secant <= high_) return secant;
    return low_ > 0 ? std::sqrt(low_) * std::sqrt(high_) : high_ / 16;
  }

 private:
  double low_ = 0;
  double low_slope_;
  double high_ = HUGE_VAL;
  int trials_ = 0;
};

}  // namespace

ConvexRule::ConvexRule(Backend& backend, Dictionary& dictionary, Index atoms_per_step, double cutoff)
    : backend_(backend),
      span_(backend, dictionary, atoms_per_step, 1, cutoff),
      projected_(backend, dictionary.rows()),
      direction_(backend, dictionary.rows()),
      trial_(backend, dictionary.rows()),
      trial_descent_(backend, dictionary.rows()) {}

Update ConvexRule::apply(Atoms atoms, Approximation& f) {
  const Index outputs = f.values().columns();
  span_.project(f.residual().column(0), atoms);

  Update update;
  std::vector<double> coefficients(atoms.size() * outputs);
  for (Index k = 0; k < outputs; ++k) {
    update.added = minimize_over_span(f, k);
    copy(backend_, f.values().column(k), direction_);
    update.carry.push_back(1 + minimize_along(f, k, 0.1));
    for (Index i = 0; i < std::ssize(atoms); ++i) {
      coefficients[i * outputs + k] = update.carry[k] * update.added.coefficients[i];
    }
  }
  update.added.coefficients = std::move(coefficients);
  return update;
}

// Conjugate gradients (Polak and Ribiere) on the projected gradient. They need no Hessian, which a caller's
// loss does not give, and are blind to how the atoms overlap. For the squared loss the first line is the
// last.
Combination ConvexRule::minimize_over_span(Approximation& f, Index output) {
  const Vector<const double> descent = f.residual().column(output);
  Combination added;
  std::vector<double> direction(span_.size());
  std::vector<double> total(span_.size());
  fill(backend_, direction_, 0);
  double first = 0;
  double previous = 0;
  for (int line = 0; line < kMostDirections; ++line) {
    const double overlap = line == 0 ? 0 : dot(descent, projected_);
    span_.solve_truncated_for(descent);
    added = span_.add_projection(0, projected_);
    const double squared = dot(descent, projected_);
    if (line == 0) first = squared;
    if (!(squared > kSmallGradient * first)) break;

    const double momentum = line == 0 ? 0 : std::max((squared - overlap) / previous, 0.0);
    previous = squared;
    backend_.for_each(direction_.rows(), 1, maps::ScaleAndAdd{momentum, direction_, projected_, direction_});
    const double step = minimize_along(f, output, last_step_);
    if (step == 0) break;
    if (line == 0) last_step_ = std::abs(step);
    for (std::size_t i = 0; i < total.size(); ++i) {
      direction[i] = momentum * direction[i] + added.coefficients[i];
      total[i] += step * direction[i];
    }
  }
  added.coefficients = std::move(total);
  return added;
}

double ConvexRule::minimize_along(Approximation& f, Index output, double first_trial) {
  const Vector<double> values = f.values().column(output);
  const double start = dot(f.residual().column(output), direction_);
  if (start == 0) return 0;
  const double sign = start > 0 ? 1 : -1;
  const auto move = [&](double t, Vector<double> out) {
    backend_.for_each(values.rows(), 1, maps::ScaleAndAdd{sign * t, direction_, values, out});
  };

  Bracket bracket(sign * start);
  double best = 0;
  double least = f.objective(output);
  double t = first_trial;
  for (int trial = 0; trial < kMostTrials; ++trial) {
    move(t, trial_);
    const double value = f.loss().evaluate(output, trial_, trial_descent_).first;
    const double slope = std::isfinite(value) ? sign * dot(trial_descent_, direction_) : NAN;
    // Near the least value, slopes still tell points apart that values do not.
    const bool is_flat = std::abs(slope) <= kSmallSlope * sign * start;
    if (value < least || (is_flat && value <= f.objective(output))) {
      least = value;
      best = t;
    }
    // One secant is always tried, since for a quadratic it is exact.
    if (slope == 0 || (is_flat && trial > 0)) break;
    t = bracket.next(t, slope);
    if (bracket.is_closed() && t * sign * start <= DBL_EPSILON * std::abs(least))
      break;  // The gain would be rounding.
  }
  if (best == 0) return 0;
  move(best, values);
  f.refresh(output);
  return sign * best;
}

double ConvexRule::dot(Vector<const double> a, Vector<const double> b) const {
  return backend_.reduce(a.rows(), reductions::Alignment{a, b}).first;
}

}  // namespace greedy
