#pragma once

#include <optional>
#include <vector>

#include "greedy/fit.hpp"

namespace greedy {

/// The rounds of a Huber fit. From a fit f, at first the median, the threshold is the 90th percentile of
/// |y - f|. Least squares on the targets f + clamp(y - f, +-threshold) then lowers the Huber loss.
///
/// That alone would climb a true peak by one threshold a round. So early rounds leave out half of the far
/// rows, in turns. If the fit moves toward such a row all the same, its neighbors agree with it, and it gets
/// a longer leash for the next round.
class HuberRounds {
 public:
  /// The views must be checked, and outlive it. It keeps the targets and the weights on the host. A leash is
  /// at least `slack` thresholds long.
  HuberRounds(Context& context, View x, View y, const Auto& options, double slack);

  void follow(const Model& model);

  /// Whether hardly any row of either half has needed a longer leash.
  [[nodiscard]] bool settled() const { return quiet_rounds_ >= 2; }
  [[nodiscard]] const std::vector<double>& thresholds() const { return thresholds_; }
  [[nodiscard]] View tamed_targets() const { return training_.view(); }
  /// For an early round: zero for the far rows whose turn it is.
  [[nodiscard]] View early_weights() const { return early_weights_; }
  [[nodiscard]] std::optional<ValidationSet> tamed_validation() const;
  /// Replaces the training errors with those of the last model that was followed, against the true targets.
  void report(Summary& summary) const;

 private:
  /// Each array is rows x outputs, row-major.
  struct Targets {
    View x;
    Index outputs;
    std::vector<double> given;
    std::vector<double> fitted{};
    std::vector<double> tamed{};
    std::vector<double> earlier{};  ///< The fit before `fitted`.

    [[nodiscard]] View view() const { return row_major(tamed.data(), x.rows, outputs); }
  };

  [[nodiscard]] long double total_weight() const;
  template <class Value>
  [[nodiscard]] double quantile(double level, Value value_of_row) const;
  void tame();
  /// Returns whether the row needed a longer leash.
  bool tame(Targets& targets, Index row, bool was_left_out) const;
  void leave_out_far_rows();

  Context& context_;
  Targets training_;
  Targets validation_;
  std::vector<double> weights_;
  std::vector<double> early_weights_;
  std::vector<bool> was_far_;
  std::vector<double> thresholds_;
  std::vector<double> earlier_thresholds_;
  double slack_;
  Index round_ = 0;
  int quiet_rounds_ = 0;
};

}  // namespace greedy
