#pragma once

#include <vector>

#include "kernel/embedding.hpp"
#include "online/settings.hpp"

namespace greedy {

/// The first rows of a stream without a gamma, kept on the host until they can fix its scaling.
class WarmUp {
 public:
  static constexpr Index kRows = 50;

  explicit WarmUp(const OnlineSettings& settings);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] View x() const { return row_major(x_.data(), rows_, features_); }
  [[nodiscard]] View y() const { return row_major(y_.data(), rows_, outputs_); }
  /// Of the targets so far, and zero at first.
  [[nodiscard]] const std::vector<double>& mean() const { return mean_; }

  /// Keeps one row.
  void add(Backend& backend, View x, View y);

  /// `kernel` on standardized features, with gamma = 0.5 / features. A constant feature gets the scale 0.
  [[nodiscard]] ScaledKernel standardize(const Kernel& kernel) const;

  void transfer(StateTransfer& state);

 private:
  Index features_;
  Index outputs_;
  Index rows_ = 0;
  std::vector<double> x_;
  std::vector<double> y_;
  std::vector<double> mean_;
};

}  // namespace greedy
