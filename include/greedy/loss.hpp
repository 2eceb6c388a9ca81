#pragma once

#include <cmath>

namespace greedy {

enum class Loss {
  squared,
  /// Squared up to a threshold and linear beyond it, so that a few wild targets do little harm. The threshold
  /// is the 90th percentile of the absolute errors.
  huber,
  /// For targets with two values. The model predicts the log odds of the greater one.
  logistic,
};

/// From a classifier's prediction.
inline double probability(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

}  // namespace greedy
