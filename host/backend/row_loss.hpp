// Every loss of one row, written once for every backend.
#pragma once

#include <cmath>

#include "backend/portable.hpp"
#include "greedy/loss.hpp"

namespace greedy {

/// The loss of a fitted value f against a scaled target y. A logistic target counts by its sign.
struct RowLoss {
  Loss kind = Loss::squared;
  /// Huber's threshold, or the log odds at f = 0.
  double parameter = 0;

  struct Terms {
    double deviance;   ///< Twice the loss, so that for the squared loss it is the squared error.
    double descent;    ///< Minus the loss's derivative in f.
    double curvature;  ///< Its second derivative.
    double error;      ///< y - f, or the label (0 or 1) minus its probability.
  };

  GREEDY_SHARED Terms operator()(double y, double f) const {
    if (kind == Loss::logistic) {
      const double sign = y > 0 ? 1 : -1;
      const double margin = sign * (parameter + f);
      const double odds = std::exp(-std::fabs(margin));  // Of the less likely label.
      const double miss = (margin < 0 ? 1 : odds) / (1 + odds);
      return {2 * (std::log1p(odds) - std::fmin(margin, 0.0)), sign * miss, odds / ((1 + odds) * (1 + odds)),
              sign * miss};
    }
    const double error = y - f;
    if (kind == Loss::squared || std::fabs(error) <= parameter) return {error * error, error, 1, error};
    return {parameter * (2 * std::fabs(error) - parameter), std::copysign(parameter, error), 0, error};
  }
};

}  // namespace greedy
