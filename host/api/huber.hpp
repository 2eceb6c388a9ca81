#pragma once

#include <optional>
#include <vector>

#include "greedy/fit.hpp"

namespace greedy {

/// The rounds of a Huber fit. From a fit f, at first the median, the threshold is the 90th percentile of |y -
/// f|. Least squares on the targets f + clamp(y - f, +-threshold) then lowers the Huber loss.
class HuberRounds {
 public:
  /// The views must be checked, and outlive it. It keeps the targets and the weights on the host.
  HuberRounds(Context& context, View x, View y, const Auto& options);

  void follow(const Model& model);

  [[nodiscard]] const std::vector<double>& thresholds() const { return thresholds_; }
  [[nodiscard]] View tamed_targets() const { return training_.view(); }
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

    [[nodiscard]] View view() const { return row_major(tamed.data(), x.rows, outputs); }
  };

  template <class Value>
  [[nodiscard]] double quantile(double level, Value value_of_row) const;
  void tame();

  Context& context_;
  Targets training_;
  Targets validation_;
  std::vector<double> weights_;
  std::vector<double> thresholds_;
};

}  // namespace greedy
