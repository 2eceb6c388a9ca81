// Sums over rows, written once for every backend. `Backend::reduce` calls one for each row and adds up the
// tallies in a fixed order. A reduction may also write to its own row, which saves a pass.
#pragma once

#include <cmath>
#include <variant>

#include "backend/maps.hpp"
#include "backend/row_loss.hpp"

namespace greedy {

/// Two sums and the maximum of a value that is never negative. Each reduction says what they hold.
struct Tally {
  double first;
  double second;
  double largest;

  GREEDY_SHARED void add(const Tally& other) {
    first += other.first;
    second += other.second;
    largest = other.largest > largest ? other.largest : largest;
  }
};

namespace reductions {

/// A column whose squared norm is below this counts as zero: its Gram entries would underflow.
inline constexpr double kZeroSquaredNorm = 1e-200;

/// For a reduction that adds up a `term` for each column, and then calls `finish`. A CPU takes those for many
/// rows at once, down the columns.
template <class Functor>
GREEDY_SHARED Tally sum_terms(const Functor& reduction, Index i) {
  double sum = 0;
  for (Index k = 0; k < reduction.columns; ++k) sum += reduction.term(i, k);
  return reduction.finish(i, sum);
}

/// {0, 0, the number of entries from the first bad one to the end, in row-major order}
struct FindBadValue {
  View values;
  Index columns;
  double limit;  ///< On the magnitude. NaN is always bad.

  GREEDY_SHARED Tally operator()(Index i) const {
    for (Index j = 0; j < columns; ++j) {
      if (!(std::fabs(maps::read(values, i, j)) <= limit)) {
        return {0, 0, static_cast<double>((values.rows - i) * columns - j)};
      }
    }
    return {};
  }
};

/// {0, 0, the number of rows from the first that leaves `center` by more than `slack`, to the end}
struct FindMove {
  Elements<const double> x;
  Index rows;
  Index columns;
  Elements<const double> center;
  Elements<const double> slack;

  GREEDY_SHARED Tally operator()(Index i) const {
    for (Index j = 0; j < columns; ++j) {
      if (std::fabs(x(i, j) - center[j]) > slack[j]) return {0, 0, static_cast<double>(rows - i)};
    }
    return {};
  }
};

/// {sum w d, sum w d^2, max |d|} for d = (clamp(value, lower, upper) - shift) * scale.
struct Moments {
  Elements<const double> values;
  double shift = 0;
  double scale = 1;
  double lower = -HUGE_VAL;
  double upper = HUGE_VAL;
  Elements<const double> root_weights = Vector<const double>{};

  GREEDY_SHARED Tally operator()(Index i) const {
    const double deviation = (maps::clamp(values[i], lower, upper) - shift) * scale;
    const double root = maps::weight_at(root_weights, i);
    return {root * root * deviation, root * root * deviation * deviation, std::fabs(deviation)};
  }
};

/// {0, 0, the largest |(row - origin) * scale|^2}
struct SquaredRadius {
  Elements<const double> x;
  Index columns;
  Elements<const double> origin;
  Elements<const double> scale;

  [[nodiscard]] GREEDY_SHARED double term(Index i, Index k) const {
    const double coordinate = (x(i, k) - origin[k]) * scale[k];
    return coordinate * coordinate;
  }
  [[nodiscard]] GREEDY_SHARED static Tally finish(Index /*i*/, double sum) { return {0, 0, sum}; }
  GREEDY_SHARED Tally operator()(Index i) const { return sum_terms(*this, i); }
};

/// Writes the coordinates (row - origin) * scale, then the bias. {the rows that overflowed, 0, 0}
template <class T>
struct Embed {
  Elements<const double> x;
  Index columns;
  Elements<const double> origin;
  Elements<const double> scale;
  double bias;
  double bias_per_squared_norm;
  Elements<T> points;

  /// An infinite coordinate makes it infinite or NaN.
  [[nodiscard]] GREEDY_SHARED double term(Index i, Index k) const {
    const T coordinate = points(i, k) = static_cast<T>((x(i, k) - origin[k]) * scale[k]);
    return bias_per_squared_norm * coordinate * coordinate;
  }
  [[nodiscard]] GREEDY_SHARED Tally finish(Index i, double sum) const {
    points(i, columns) = static_cast<T>(bias + sum);
    return {std::isfinite(sum) ? 0.0 : 1.0, 0, 0};
  }
  GREEDY_SHARED Tally operator()(Index i) const { return sum_terms(*this, i); }
};

/// Divides each atom's weight by its norm, or zeroes it for a zero atom.
/// {atoms that keep a weight, sum of squared norms, the largest weight}
struct WeighByNorm {
  Elements<const double> squared_norms;
  Elements<double> weights;

  GREEDY_SHARED Tally operator()(Index i) const {
    weights[i] = squared_norms[i] > kZeroSquaredNorm ? weights[i] / std::sqrt(squared_norms[i]) : 0;
    return {weights[i] > 0 ? 1.0 : 0.0, squared_norms[i], weights[i]};
  }
};

/// out = a - b. {0, the squared Frobenius norm of out, 0}
struct Subtract {
  Elements<const double> a;
  Elements<const double> b;
  Index columns;
  Elements<double> out;

  GREEDY_SHARED Tally operator()(Index i) const {
    double sum = 0;
    for (Index j = 0; j < columns; ++j) {
      out(i, j) = a(i, j) - b(i, j);
      sum += out(i, j) * out(i, j);
    }
    return {0, sum, 0};
  }
};

/// {<y, f>, <f, f>, 0}
struct Alignment {
  Elements<const double> target;
  Elements<const double> fitted;
  Index columns = 1;

  GREEDY_SHARED Tally operator()(Index i) const {
    Tally sums{};
    for (Index k = 0; k < columns; ++k)
      sums.add({target(i, k) * fitted(i, k), fitted(i, k) * fitted(i, k), 0});
    return sums;
  }
};

/// f *= factor, then r = y - f, all with their rows weighted. {0, |r|^2, max |r| without the weights}
struct Rescale {
  Elements<const double> target;
  Elements<const double> root_weights;
  double factor;
  Elements<double> fitted;
  Elements<double> residual;

  GREEDY_SHARED Tally operator()(Index i) const {
    fitted[i] *= factor;
    residual[i] = target[i] - fitted[i];
    return {0, residual[i] * residual[i], std::fabs(residual[i]) / maps::weight_at(root_weights, i)};
  }
};

/// {sum w deviance, sum w (unit e)^2, max |unit e|} for the error e, with each output of f truncated to its
/// bounds.
struct TruncatedError {
  Elements<const double> target;
  Elements<const double> fitted;
  Index columns;
  Elements<const double> root_weights;
  Elements<const double> lower;
  Elements<const double> upper;
  Elements<const double> unit;
  Loss loss;
  Elements<const double> loss_parameter;

  GREEDY_SHARED Tally operator()(Index i) const {
    const double root = maps::weight_at(root_weights, i);
    Tally sums{};
    for (Index k = 0; k < columns; ++k) {
      const RowLoss::Terms terms =
          RowLoss{loss, loss_parameter[k]}(target(i, k), maps::clamp(fitted(i, k), lower[k], upper[k]));
      const double error = terms.error * unit[k];
      sums.add({root * root * terms.deviance, root * error * root * error, std::fabs(error)});
    }
    return sums;
  }
};

/// Writes minus the loss's gradient in f, whose rows are weighted. {sum w deviance, sum w e^2, max |e|}
struct Descent {
  RowLoss loss;
  Elements<const double> target;
  Elements<const double> root_weights;
  Elements<const double> fitted;
  Elements<double> descent;

  GREEDY_SHARED Tally operator()(Index i) const {
    const double root = maps::weight_at(root_weights, i);
    const RowLoss::Terms terms = loss(target[i], fitted[i] / root);
    descent[i] = root * terms.descent;
    return {root * root * terms.deviance, root * terms.error * root * terms.error, std::fabs(terms.error)};
  }
};

/// Replaces f with the target of a Newton step as least squares, and writes its root weight. {sum w deviance,
/// 0, 0}
struct NewtonRow {
  RowLoss loss;
  Elements<const double> target;
  Elements<const double> root_weights;
  Elements<double> fitted;
  Elements<double> new_root_weights;

  GREEDY_SHARED Tally operator()(Index i) const {
    const double root = maps::weight_at(root_weights, i);
    const RowLoss::Terms terms = loss(target[i], fitted[i]);
    const double curvature = std::fmax(terms.curvature, 1e-12);
    fitted[i] += terms.descent / curvature;
    new_root_weights[i] = root * std::sqrt(curvature);
    return {root * root * terms.deviance, 0, 0};
  }
};

/// {the number of values that are not within `slack` of either label, 0, 0}
struct CountOtherLabels {
  Elements<const double> values;
  double low;
  double high;
  double slack;

  GREEDY_SHARED Tally operator()(Index i) const {
    return {std::fabs(values[i] - low) > slack && std::fabs(values[i] - high) > slack ? 1.0 : 0.0, 0, 0};
  }
};

/// {0, 0, the largest |product| below the diagonal}, leaving out those that are -1 but for rounding.
struct Overlap {
  Elements<const double> products;
  Index columns;

  GREEDY_SHARED Tally operator()(Index i) const {
    Tally tally{};
    for (Index j = 0; j < columns && j < i; ++j) {
      if (products(i, j) > 1e-13 - 1) tally.add({0, 0, std::fabs(products(i, j))});
    }
    return tally;
  }
};

/// {the sum of the logarithms, the sum, the largest} of a positive diagonal.
struct Diagonal {
  Elements<const double> matrix;

  GREEDY_SHARED Tally operator()(Index i) const {
    return {std::log(matrix(i, i)), matrix(i, i), matrix(i, i)};
  }
};

}  // namespace reductions

using Reduction =
    std::variant<reductions::FindBadValue, reductions::FindMove, reductions::Moments,
                 reductions::SquaredRadius, reductions::Embed<double>, reductions::Embed<float>,
                 reductions::WeighByNorm, reductions::Subtract, reductions::Alignment, reductions::Rescale,
                 reductions::TruncatedError, reductions::Descent, reductions::NewtonRow,
                 reductions::CountOtherLabels, reductions::Overlap, reductions::Diagonal>;

}  // namespace greedy
