// Elementwise steps, written once for every backend. `Backend::for_each` calls one for each (row, column),
// in any order.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <variant>

#include "backend/matrix.hpp"
#include "backend/random.hpp"

namespace greedy::maps {

/// The score of an atom that must not be chosen. Real scores are never negative.
inline constexpr double kUnavailable = -1;

GREEDY_SHARED double read(const View& view, Index row, Index column) {
  const Index at = row * view.row_stride + column * view.column_stride;
  return view.scalar == Scalar::float32 ? static_cast<const float*>(view.data)[at]
                                        : static_cast<const double*>(view.data)[at];
}

GREEDY_SHARED double clamp(double value, double lower, double upper) {
  return value < lower ? lower : (value > upper ? upper : value);
}

/// Where there are no weights, each is 1.
GREEDY_SHARED double weight_at(Elements<const double> weights, Index row) {
  return weights.data == nullptr ? 1 : weights[row];
}

struct Fill {
  Elements<double> out;
  double value;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = value; }
};

/// Copies between any two layouts and precisions.
struct Copy {
  View from;
  MutableView to;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    const Index at = i * to.row_stride + j * to.column_stride;
    if (to.scalar == Scalar::float32) {
      static_cast<float*>(to.data)[at] = static_cast<float>(read(from, i, j));
    } else {
      static_cast<double*>(to.data)[at] = read(from, i, j);
    }
  }
};

template <class T>
struct GatherRows {
  Elements<const T> from;
  Elements<const Index> rows;
  Elements<T> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = from(rows[i], j); }
};

struct GatherView {
  View from;
  Elements<const Index> rows;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = read(from, rows[i], j); }
};

struct GatherColumns {
  Elements<const double> from;
  Elements<const Index> columns;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = from(i, columns[j]); }
};

struct ZeroRows {
  Elements<const Index> rows;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(rows[i], j) = 0; }
};

/// out = (from - shift) * scale
struct Normalize {
  Elements<const double> from;
  double shift;
  double scale;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = (from(i, j) - shift) * scale; }
};

/// The same with a shift and a scale for each column.
struct Standardize {
  Elements<const double> from;
  Elements<const double> shift;
  Elements<const double> scale;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = (from(i, j) - shift[j]) * scale[j]; }
};

struct RootOfRatio {
  double divisor;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const { values(i, j) = std::sqrt(values(i, j) / divisor); }
};

/// out = a_factor * a + b
struct ScaleAndAdd {
  double a_factor;
  Elements<const double> a;
  Elements<const double> b;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = a_factor * a(i, j) + b(i, j); }
};

template <class T>
struct Accumulate {
  Elements<const T> terms;
  Elements<double> sums;

  GREEDY_SHARED void operator()(Index i, Index j) const { sums(i, j) += terms(i, j); }
};

/// Rounds values in [0, 1] to whole steps, and zeroes them from the diagonal down.
struct QuantizeUpper {
  static constexpr float kSteps = 65535;

  Elements<const float> values;
  int diagonal;  ///< The row in which it crosses the first column.
  Elements<std::uint16_t> out;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    const auto steps = static_cast<int>(values(i, j) * kSteps + 0.5F);  // NOLINT(*-incorrect-roundings)
    const int most = static_cast<int>(i) < diagonal + static_cast<int>(j) ? static_cast<int>(kSteps) : 0;
    out(i, j) = static_cast<std::uint16_t>(steps < most ? steps : most);
  }
};

/// Adds each output's intercept, and truncates.
struct FinishPrediction {
  Elements<const double> intercept;
  Elements<const double> lower;
  Elements<const double> upper;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    values(i, j) = clamp(values(i, j) + intercept[j], lower[j], upper[j]);
  }
};

/// For a map that folds each row from `start` by `step`s, and then calls `finish`. A CPU folds many rows at
/// once, down the columns.
template <class Functor>
GREEDY_SHARED void fold_row(const Functor& map, Index i) {
  auto state = map.start();
  for (Index k = 0; k < map.features; ++k) state = map.step(state, i, k);
  map.finish(i, state);
}

/// A random key that depends only on a row's content, so that sorting by it brings equal rows together.
struct HashRows {
  Elements<const double> x;
  Index features;
  std::uint64_t seed;
  Elements<double> keys;

  [[nodiscard]] GREEDY_SHARED std::uint64_t start() const { return mix(0, seed); }
  [[nodiscard]] GREEDY_SHARED std::uint64_t step(std::uint64_t state, Index i, Index k) const {
    const double value = x(i, k) + 0.0;  // -0 becomes +0
    std::uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    return mix(state, bits);
  }
  GREEDY_SHARED void finish(Index i, std::uint64_t state) const { keys[i] = to_unit_interval(state); }
  GREEDY_SHARED void operator()(Index i, Index /*j*/) const { fold_row(*this, i); }
};

struct RandomKeys {
  std::uint64_t seed;
  Elements<double> keys;

  GREEDY_SHARED void operator()(Index i, Index /*j*/) const { keys[i] = uniform(seed, kShuffleStep, i); }
};

/// distinct = 0 for a row that equals the one before it in `order`, and 1 otherwise.
struct MarkDistinct {
  Elements<const double> x;
  Index features;
  Elements<const Index> order;
  Elements<double> distinct;

  GREEDY_SHARED void operator()(Index i, Index /*j*/) const {
    bool repeated = i > 0;
    for (Index k = 0; repeated && k < features; ++k) repeated = x(order[i], k) == x(order[i - 1], k);
    distinct[order[i]] = repeated ? 0 : 1;
  }
};

/// |<r, atom>| for the normalized atom, in the 2-norm over outputs. A weight of zero marks an atom as
/// unavailable.
struct Score {
  Elements<const double> products;
  Index outputs;
  Elements<const double> weights;
  Elements<double> scores;

  GREEDY_SHARED void operator()(Index i, Index /*j*/) const {
    double squared = 0;
    for (Index k = 0; k < outputs; ++k) {
      const double product = products(i, k) * weights[i];
      squared += product * product;
    }
    scores[i] = weights[i] > 0 ? std::sqrt(squared) : kUnavailable;
  }
};

/// The largest keys are a sample without replacement, in proportion to the squared residual
/// (Efraimidis and Spirakis, Information Processing Letters 97, 2006). With no outputs it is uniform.
struct SamplingKey {
  Elements<const double> residual;
  Index outputs;
  Elements<const double> available;
  std::uint64_t seed;
  Index step;
  Elements<double> keys;

  GREEDY_SHARED void operator()(Index i, Index /*j*/) const {
    double squared = outputs == 0 ? 1 : 0;
    for (Index k = 0; k < outputs; ++k) squared += residual(i, k) * residual(i, k);
    keys[i] = available[i] > 0 ? squared / -std::log(uniform(seed, step, i)) : kUnavailable;
  }
};

struct RootOfDiagonal {
  Elements<const double> gram;
  Elements<double> norms;

  GREEDY_SHARED void operator()(Index i, Index /*j*/) const { norms[i] = std::sqrt(gram(i, i)); }
};

/// Turns inner products of atoms into those of the normalized atoms.
struct Equilibrate {
  Elements<const double> row_norms;
  Elements<const double> column_norms;
  Elements<double> gram;

  GREEDY_SHARED void operator()(Index i, Index j) const { gram(i, j) /= row_norms[i] * column_norms[j]; }
};

struct MultiplyRows {
  Elements<const double> factors;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const { values(i, j) *= factors[i]; }
};

struct MultiplyRowsAndColumns {
  Elements<const double> factors;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const { values(i, j) *= factors[i] * factors[j]; }
};

struct MultiplyEntries {
  Elements<const double> factors;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const { values(i, j) *= factors(i, j); }
};

struct DivideRows {
  Elements<const double> divisors;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const { values(i, j) /= divisors[i]; }
};

/// Divides by each eigenvalue above `cutoff` times the largest, and drops the other components.
struct TruncatedDivide {
  Elements<const double> ascending_eigenvalues;
  Index count;
  double cutoff;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    const double eigenvalue = ascending_eigenvalues[i];
    values(i, j) = eigenvalue > cutoff * ascending_eigenvalues[count - 1] ? values(i, j) / eigenvalue : 0;
  }
};

struct MirrorUpper {
  Elements<double> matrix;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    if (i > j) matrix(i, j) = matrix(j, i);
  }
};

/// The columns of the identity from `first` on.
struct IdentityColumns {
  Index first;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const { out(i, j) = i == first + j ? 1 : 0; }
};

/// values(i, j) += factor * offsets[j]
struct OffsetColumns {
  Elements<const double> offsets;
  double factor;
  Elements<double> values;

  GREEDY_SHARED void operator()(Index i, Index j) const { values(i, j) += factor * offsets[j]; }
};

struct AddToDiagonal {
  double amount;
  Elements<double> matrix;

  GREEDY_SHARED void operator()(Index i, Index /*j*/) const { matrix(i, i) += amount; }
};

/// out += factor * (the last column of `sums` times `points`, less its other columns). If `sums` is W [z, 1],
/// that is the sum over z of W (point - z). Without `radial`, it is out += factor * W z.
struct AddPull {
  Elements<const double> sums;
  Elements<const double> points;
  Index dimensions;
  bool radial;
  double factor;
  Elements<double> out;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    out(i, j) += factor * (radial ? sums(i, dimensions) * points(i, j) - sums(i, j) : sums(i, j));
  }
};

/// The largest magnitude in each row of (x - shift) * scale.
struct Reach {
  Elements<const double> x;
  Index features;
  Elements<const double> shift;
  Elements<const double> scale;
  Elements<double> out;

  [[nodiscard]] GREEDY_SHARED static double start() { return 0; }
  [[nodiscard]] GREEDY_SHARED double step(double largest, Index i, Index k) const {
    const double reach = std::fabs((x(i, k) - shift[k]) * scale[k]);
    return reach > largest ? reach : largest;
  }
  GREEDY_SHARED void finish(Index i, double largest) const { out[i] = largest; }
  GREEDY_SHARED void operator()(Index i, Index /*j*/) const { fold_row(*this, i); }
};

/// Turns P phi into (P + (j + 1) drift I) phi, for the j-th row of a block.
struct AddDrift {
  Elements<const double> features;
  double drift;
  Elements<double> gains;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    gains(i, j) += static_cast<double>(j + 1) * drift * features(i, j);
  }
};

/// Frequent Directions' shrink from an SVD: out_j = u_j sqrt(sigma_j^2 - sigma_last^2) for j < last.
/// Entry (0, last) adds what was subtracted to the running total.
struct ShrinkSingularVectors {
  Elements<const double> vectors;
  Elements<const double> descending_values;
  Index last;
  Elements<double> out;
  Elements<double> shrinkage;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    const double value = descending_values[j];
    const double floor = descending_values[last];
    if (j < last) out(i, j) = vectors(i, j) * std::sqrt((value - floor) * (value + floor));
    if (j == last && i == 0) shrinkage[0] += floor * floor;
  }
};

/// The same from the Gram matrix's eigenpairs, as the combinations of old rows that make the new ones:
/// out_j = v_j sqrt(1 - lambda_last / lambda_j), counting from the largest eigenvalue.
struct ShrinkEigenvectors {
  Elements<const double> vectors;
  Elements<const double> ascending_values;
  Index count;
  Index last;
  Elements<double> out;
  Elements<double> shrinkage;

  GREEDY_SHARED void operator()(Index i, Index j) const {
    const double value = ascending_values[count - 1 - j];
    const double floor = clamp(ascending_values[count - 1 - last], 0, HUGE_VAL);
    if (j < last) out(i, j) = value > floor ? vectors(i, count - 1 - j) * std::sqrt(1 - floor / value) : 0;
    if (j == last && i == 0) shrinkage[0] += floor;
  }
};

}  // namespace greedy::maps

namespace greedy {

using Map =
    std::variant<maps::Fill, maps::Copy, maps::GatherRows<double>, maps::GatherRows<float>, maps::GatherView,
                 maps::GatherColumns, maps::ZeroRows, maps::Normalize, maps::Standardize, maps::RootOfRatio,
                 maps::ScaleAndAdd, maps::Accumulate<float>, maps::Accumulate<double>, maps::QuantizeUpper,
                 maps::FinishPrediction, maps::HashRows, maps::RandomKeys, maps::MarkDistinct, maps::Score,
                 maps::SamplingKey, maps::RootOfDiagonal, maps::Equilibrate, maps::MultiplyRows,
                 maps::MultiplyRowsAndColumns, maps::MultiplyEntries, maps::DivideRows, maps::TruncatedDivide,
                 maps::MirrorUpper, maps::IdentityColumns, maps::OffsetColumns, maps::AddToDiagonal,
                 maps::AddPull, maps::Reach, maps::AddDrift, maps::ShrinkSingularVectors,
                 maps::ShrinkEigenvectors>;

}  // namespace greedy
