// The rounds of online learning, written once for every backend. Each round depends on the one before, so a
// routine runs many of them in one call, on one *team*: a CPU thread with its vector unit, or a CUDA block.
//
// All members of a team run the routine's own statements alike, and only read memory there. They write
// through the team's operations, which divide the work and complete before the next statement:
//   each(count, body)                              body(i) for every i
//   dot(count, a, b)                               <a, b>, for every member
//   dot_columns(rows, columns, A, x, use)          use(j, <column j, x>) for every j
//   combine(rows, columns, alpha, A, x, beta, y)   y = alpha A x + beta y; with beta = 0, y is not read
//   add_outer(size, x, A)                          A += x x'
#pragma once

#include <cmath>
#include <variant>

#include "backend/matrix.hpp"

namespace greedy::routines {

/// Rows to predict and then learn, and the weights that do so. Each column of `features` is one row's phi.
struct Rounds {
  Index size;
  Index rows;
  Index outputs;
  Elements<const double> features;  ///< size x rows
  Elements<const double> targets;   ///< rows x outputs
  Elements<double> predictions;     ///< rows x outputs
  Elements<double> weights;         ///< size x outputs

  [[nodiscard]] GREEDY_SHARED const double* phi(Index row) const { return &features(0, row); }

  /// Predicts every row from the weights as they are.
  template <class Team>
  GREEDY_DEVICE void predict_all(Team team) const {
    for (Index k = 0; k < outputs; ++k) {
      team.dot_columns(size, rows, features, &weights(0, k),
                       [&](Index i, double value) { predictions(i, k) = value; });
    }
  }
};

/// Steps assume |phi| <= 1, so they are divided by the largest |phi|^2 seen, if that is more.
struct StepSize {
  double step;
  Elements<double> largest_seen;

  template <class Team>
  GREEDY_DEVICE double after_seeing(Team team, double squared_norm) const {
    if (squared_norm > largest_seen[0]) team.each(1, [&](Index) { largest_seen[0] = squared_norm; });
    return largest_seen[0] > 1 ? step / largest_seen[0] : step;
  }
};

/// Extends V = R^-1, which is zero below its diagonal, as R gains the column (above, pivot).
template <class Team>
GREEDY_DEVICE void extend_inverse(Team team, Elements<double> inverse, Index size, const double* above,
                                  double pivot) {
  team.combine(size, size, -1 / pivot, inverse, above, 0, &inverse(0, size));
  team.each(1, [&](Index) { inverse(size, size) = 1 / pivot; });
}

/// Makes a landmark of each row that lies outside the span of the earlier ones, until the budget is full.
/// The features are Cholesky coordinates; a new landmark's coordinate is filled in from its own row on.
struct AdmitLandmarks {
  /// Both are relative to kernel(x, x). Without the jitter, sorted rows would break the factor.
  static constexpr double kLeastSquaredDistance = 1e-6;
  static constexpr double kJitter = 1e-8;

  Index rows;
  Index known;
  Index budget;
  Elements<const double> kernel;  ///< Among the rows.
  Elements<double> features;
  Elements<double> inverse;
  Elements<Index> admitted;  ///< Their number, and then their rows.

  template <class Team>
  GREEDY_DEVICE void operator()(Team team) const {
    Index count = known;
    for (Index i = 0; i < rows && count < budget; ++i) {
      const double* phi = &features(0, i);
      const double distance = kernel(i, i) - team.dot(count, phi, phi);
      if (!(kernel(i, i) > 0 && distance + kJitter * kernel(i, i) > kLeastSquaredDistance * kernel(i, i))) {
        continue;
      }

      const double pivot = std::sqrt(distance + kJitter * kernel(i, i));
      extend_inverse(team, inverse, count, phi, pivot);
      team.dot_columns(count, rows - i, features.from_column(i), phi, [&](Index later, double explained) {
        features(count, i + later) = (kernel(i + later, i) - explained) / pivot;
      });
      team.each(1, [&](Index) { admitted[1 + count - known] = i; });
      ++count;
    }
    team.each(1, [&](Index) { admitted[0] = count - known; });
  }
};

/// NOGD: w += step (y - phi'w) phi.
struct GradientDescent : Rounds {
  StepSize step;

  template <class Team>
  GREEDY_DEVICE void operator()(Team team) const {
    for (Index i = 0; i < rows; ++i) {
      const double rate = step.after_seeing(team, team.dot(size, phi(i), phi(i)));
      for (Index k = 0; k < outputs; ++k) {
        const double prediction = team.dot(size, phi(i), &weights(0, k));
        const double move = rate * (targets(i, k) - prediction);
        team.combine(size, 1, 1, features.from_column(i), &move, 1, &weights(0, k));
        team.each(1, [&](Index) { predictions(i, k) = prediction; });
      }
    }
  }
};

/// F-OKR: A += phi phi', q += y phi, w -= (step / t) (A w - q).
struct AveragedGradient : Rounds {
  StepSize step;
  Index seen;
  Elements<double> curvature;  ///< A
  Elements<double> moments;    ///< q
  Elements<double> scratch;    ///< size

  template <class Team>
  GREEDY_DEVICE void operator()(Team team) const {
    for (Index i = 0; i < rows; ++i) {
      const double rate =
          step.after_seeing(team, team.dot(size, phi(i), phi(i))) / static_cast<double>(seen + i + 1);
      team.add_outer(size, phi(i), curvature);
      for (Index k = 0; k < outputs; ++k) {
        const double prediction = team.dot(size, phi(i), &weights(0, k));
        const double target = targets(i, k);
        team.combine(size, size, 1, curvature, &weights(0, k), 0, scratch.data);
        team.each(size, [&](Index j) {
          moments(j, k) += target * features(j, i);
          weights(j, k) -= rate * (scratch[j] - moments(j, k));
        });
        team.each(1, [&](Index) { predictions(i, k) = prediction; });
      }
    }
  }
};

/// SOKR as published, for one row that is already in the sketch B: q += y phi, w -= (step / t) (B'B w - q).
struct PublishedSokr : Rounds {
  StepSize step;
  Index seen;
  Index sketched;
  Elements<const double> sketch;  ///< size x sketched
  Elements<double> moments;
  Elements<double> scratch;  ///< sketched

  template <class Team>
  GREEDY_DEVICE void operator()(Team team) const {
    const double rate =
        step.after_seeing(team, team.dot(size, phi(0), phi(0))) / static_cast<double>(seen + 1);
    predict_all(team);
    for (Index k = 0; k < outputs; ++k) {
      team.dot_columns(size, sketched, sketch, &weights(0, k),
                       [&](Index j, double value) { scratch[j] = value; });
      team.combine(size, sketched, -rate, sketch, scratch.data, 1, &weights(0, k));
      team.each(size, [&](Index j) {
        moments(j, k) += targets(0, k) * features(j, 0);
        weights(j, k) += rate * moments(j, k);
      });
    }
  }
};

/// Corrected SOKR, for rows that have joined the sketch B since its last shrink.
///
/// The state is the gradient g = H w - q, with H = B'B + sqrt(Delta) I, and not q. A shrink must leave that
/// gradient as it was, which then needs no work. A round is
///     g += phi (phi'w - y) - last_rate H g;    w -= rate g.
/// Both stay in the span of B and the first gradient g0, as g = alpha g0 + B'c and w = w0 + beta g0 + B'a,
/// so the rounds touch only the Gram matrix of B.
struct CorrectedSokr : Rounds {
  StepSize step;
  Index seen;
  Index first;  ///< The sketch's rows before these.
  Elements<const double> sketch;
  Elements<double> gram;  ///< Filled above the diagonal; the rounds mirror it.
  Elements<const double> shrinkage;
  Elements<double> gradient;  ///< size x outputs
  Elements<double> last_rate;
  Elements<double> scratch;  ///< (first + rows) x (3 outputs + 1)

  template <class Team>
  GREEDY_DEVICE void operator()(Team team) const {
    const Index end = first + rows;
    const Elements<double> pulled = scratch;
    const Elements<double> along = scratch.from_column(1);  // B g0
    const Elements<double> c = along.from_column(outputs);
    const Elements<double> a = c.from_column(outputs);
    predict_all(team);
    for (Index k = 0; k < outputs; ++k) {
      team.dot_columns(size, end, sketch, &gradient(0, k), [&](Index j, double value) {
        along(j, k) = value;
        c(j, k) = a(j, k) = 0;
      });
    }
    team.each(end, [&](Index j) {
      for (Index i = 0; i < j; ++i) gram(j, i) = gram(i, j);
    });

    const double damping = std::sqrt(shrinkage[0]);
    double alpha = 1;
    double beta = 0;
    double rate = last_rate[0];
    for (Index i = 0; i < rows; ++i) {
      const Index row = first + i;
      const double last = rate;
      const double decay = 1 - last * damping;
      rate = step.after_seeing(team, gram(row, row)) / static_cast<double>(seen + i + 1);
      for (Index k = 0; k < outputs; ++k) {
        const double prediction =
            predictions(i, k) + beta * along(row, k) + team.dot(row, &gram(0, row), &a(0, k));
        team.combine(row, row, 1, gram, &c(0, k), 0, pulled.data);
        team.each(row, [&](Index j) {
          c(j, k) = decay * c(j, k) - last * (alpha * along(j, k) + pulled[j]);
          a(j, k) -= rate * c(j, k);
        });
        team.each(1, [&](Index) {
          predictions(i, k) = prediction;
          c(row, k) = prediction - targets(i, k);
          a(row, k) = -rate * c(row, k);
        });
      }
      alpha *= decay;
      beta -= rate * alpha;
    }

    for (Index k = 0; k < outputs; ++k) {
      team.combine(size, 1, 1, gradient.from_column(k), &beta, 1, &weights(0, k));
      team.combine(size, end, 1, sketch, &a(0, k), 1, &weights(0, k));
      team.combine(size, end, 1, sketch, &c(0, k), alpha, &gradient(0, k));
    }
    team.each(1, [&](Index) { last_rate[0] = rate; });
  }
};

/// Recursive least squares, in the space of a block's rows. With R'R = ridge I + gram, a row's prediction is
/// phi'w0 + R[:, row]'z, where z holds the earlier rows' errors over their pivots; then w += basis R^-1 z.
/// No prediction is formed from its own target, which would leak in through rounding.
struct LeastSquares : Rounds {
  Index factored;  ///< The rows of `gram` that `inverse` already covers.
  Index first;     ///< The rows of `gram` before the ones to learn.
  double ridge;
  /// If not null, a sketch's Delta, which adds sqrt(Delta) / 4 to the ridge.
  const double* shrinkage;
  Elements<const double> gram;
  Elements<const double> basis;  ///< size x (first + rows)
  Elements<double> inverse;      ///< R^-1
  Elements<double> scratch;      ///< (first + rows) x (outputs + 1)

  template <class Team>
  GREEDY_DEVICE void operator()(Team team) const {
    const Index end = first + rows;
    const double diagonal = ridge + (shrinkage != nullptr ? std::sqrt(*shrinkage) / 4 : 0);
    double* column = scratch.data;
    const Elements<double> z = scratch.from_column(1);
    predict_all(team);

    for (Index row = factored; row < end; ++row) {
      team.dot_columns(row, row, inverse, &gram(0, row), [&](Index j, double value) { column[j] = value; });
      const double unexplained = gram(row, row) - team.dot(row, column, column);
      const double pivot = std::sqrt(diagonal + (unexplained > 0 ? unexplained : 0));
      extend_inverse(team, inverse, row, column, pivot);
      const Index i = row - first;
      for (Index k = 0; i >= 0 && k < outputs; ++k) {
        const double prediction = predictions(i, k) + team.dot(i, column + first, &z(0, k));
        team.each(1, [&](Index) {
          predictions(i, k) = prediction;
          z(i, k) = (targets(i, k) - prediction) / pivot;
        });
      }
    }
    for (Index k = 0; k < outputs; ++k) {
      team.combine(end, rows, 1, inverse.from_column(first), &z(0, k), 0, column);
      team.combine(size, end, 1, basis, column, 1, &weights(0, k));
    }
  }
};

/// Mixes three experts by their recent losses. Expert e's output k is column e * outputs + k of its inputs.
struct MixExperts : Rounds {
  static constexpr int kExperts = 3;
  static constexpr double kDiscount = 0.99;

  Elements<const double> expert_predictions;
  Elements<const double> expert_weights;
  Elements<double> losses;  ///< kExperts x outputs

  template <class Team>
  GREEDY_DEVICE void operator()(Team team) const {
    team.each(outputs, [&](Index k) {
      for (Index i = 0; i < rows; ++i) {
        predictions(i, k) = mix(expert_predictions, i, k, shares(k));
        for (int expert = 0; expert < kExperts; ++expert) {
          const double error = expert_predictions(i, expert * outputs + k) - targets(i, k);
          losses(expert, k) = kDiscount * losses(expert, k) + error * error;
        }
      }
    });
    for (Index k = 0; k < outputs; ++k) {
      const Shares current = shares(k);
      team.each(size, [&](Index j) { weights(j, k) = mix(expert_weights, j, k, current); });
    }
  }

 private:
  struct Shares {
    double of[kExperts];
  };

  /// In proportion to (lowest loss / loss)^8.
  [[nodiscard]] GREEDY_SHARED Shares shares(Index k) const {
    constexpr double kTiny = 1e-300;
    const double lowest = std::fmin(std::fmin(losses(0, k), losses(1, k)), losses(2, k)) + kTiny;
    Shares result{};
    double total = 0;
    for (int expert = 0; expert < kExperts; ++expert) {
      double power = lowest / (losses(expert, k) + kTiny);
      for (int squarings = 0; squarings < 3; ++squarings) power *= power;
      total += result.of[expert] = power;
    }
    for (double& share : result.of) share /= total;
    return result;
  }

  [[nodiscard]] GREEDY_SHARED double mix(Elements<const double> values, Index i, Index k,
                                         const Shares& shares) const {
    double sum = 0;
    for (int expert = 0; expert < kExperts; ++expert) {
      sum += shares.of[expert] * values(i, expert * outputs + k);
    }
    return sum;
  }
};

}  // namespace greedy::routines

namespace greedy {

using Routine = std::variant<routines::AdmitLandmarks, routines::GradientDescent, routines::AveragedGradient,
                             routines::PublishedSokr, routines::CorrectedSokr, routines::LeastSquares,
                             routines::MixExperts>;

}  // namespace greedy
