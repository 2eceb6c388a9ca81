#pragma once

#include <algorithm>
#include <vector>

#include "training/errors.hpp"

namespace greedy {

/// The gain in deviance that counts as more than chance.
inline constexpr double kClearGain = 6;

/// Within this fraction of the mean square error, the smaller or earlier model is preferred.
inline constexpr double kNegligibleGain = 0.01;

/// The same as a difference. Where noise is most of the error, it is a fraction of what the model explains.
inline double negligible_gain(double error, double error_of_mean) {
  return kNegligibleGain * std::min(std::max(error_of_mean - error, 0.0), error);
}

/// Below this scaled mean square error, the data may be free of noise.
inline constexpr double kTinyError = 4e-4;

/// Scores expansions on rows that they were not fitted to.
class Judge {
 public:
  /// The rows must outlive it.
  Judge(Backend& backend, const Sample& rows, const TargetScale& scale, const Bounds& bounds);

  struct Verdict : Errors {
    bool truncated;  ///< Whether the errors are those after truncation, because that lowers them.
    std::vector<double> by_output;  ///< If there are several, their scaled mean squares without truncation.
  };

  [[nodiscard]] const Sample& sample() const { return rows_; }
  [[nodiscard]] Index rows() const { return rows_.rows(); }
  [[nodiscard]] Verdict operator()(const Expansion& expansion) const;
  [[nodiscard]] double error_of_mean() const { return error_of_mean_; }

  /// -2 log likelihood under normal errors, up to a constant. Chance alone gains d with a probability of
  /// about exp(-d / 2), however few the rows are.
  [[nodiscard]] double deviance(double scaled_square) const;
  [[nodiscard]] double deviance_of_mean() const { return deviance(error_of_mean_); }
  /// The fraction of the error that tuning one parameter gains by chance, or `least` if that is more.
  [[nodiscard]] double chance_fraction(double least, Index outputs) const {
    return std::clamp(2 / static_cast<double>(rows() * outputs), least, 0.9);
  }

 private:
  [[nodiscard]] std::vector<double> errors_by_output(Matrix<const double> values) const;

  Backend& backend_;
  Sample rows_;
  ErrorMeter open_;
  ErrorMeter truncating_;
  double error_of_mean_;
};

}  // namespace greedy
