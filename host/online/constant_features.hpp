#pragma once

#include <vector>

#include "kernel/embedding.hpp"
#include "online/state.hpp"

namespace greedy {

/// Welford's running mean and spread.
struct RunningSpread {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double value);
  [[nodiscard]] double deviation() const;
};

/// A feature that stays this close to `value` counts as constant: the rest is rounding.
double constant_slack(double value);

/// Features that were constant during the warm-up have the scale 0, and are ignored. Once one moves it gets a
/// warm-up of its own, and then a scale. Until then every landmark is at the constant, so none of them
/// changes.
class ConstantFeatures {
 public:
  ConstantFeatures(Backend& backend, ScaledKernel& scaling);

  /// Call this whenever the scaling has been set.
  void refresh();

  [[nodiscard]] bool any() const { return bounds_.rows() > 0; }

  struct Watched {
    Index rows;     ///< The batch ends here.
    bool rescaled;  ///< The scaling has changed, for the rows after it.
  };
  /// Follows the constant features through some of `x`, and resets them there to their constants.
  Watched watch(Matrix<double> x);

  /// Scales at once the features that vary among given landmarks.
  void scale_by(Matrix<const double> landmarks);

  void transfer(StateTransfer& state);

 private:
  void set_scale(Index feature, const RunningSpread& seen);
  [[nodiscard]] bool leaves_constant(Index feature, double value) const;

  Backend& backend_;
  ScaledKernel& scaling_;
  std::vector<RunningSpread> since_move_;
  Buffer<double> bounds_;  ///< The shifts, and how far each may move. Empty if no feature is constant.
};

}  // namespace greedy
