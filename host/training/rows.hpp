#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "training/sample.hpp"

namespace greedy {

/// Checked data in the caller's memory.
struct RowViews {
  View x;
  View y;
  std::optional<View> weights{};
};

/// A fit works on (y - intercept) / unit, whose squares can neither overflow nor underflow. Each member has
/// one value per output.
struct TargetScale {
  std::vector<double> intercept;
  std::vector<double> unit;  ///< The root mean square of y - intercept, or 1 if that is zero.
  std::vector<double> least;
  std::vector<double> greatest;
};

/// The training rows. They stay where the caller has them, and come to the backend as a sample or in batches,
/// so they need not fit there. A row of weight zero counts as absent.
class Rows {
 public:
  /// Throws `DataError` unless the weights are at least 0, and some are more.
  Rows(Backend& backend, const RowViews& views, bool fit_intercept);

  [[nodiscard]] Index count() const { return present_.empty() ? views_.x.rows : std::ssize(present_); }
  [[nodiscard]] Index features() const { return views_.x.columns; }
  [[nodiscard]] Index outputs() const { return views_.y.columns; }
  [[nodiscard]] const TargetScale& scale() const { return scale_; }
  /// Samples have their weights divided by this, so a ridge must be too.
  [[nodiscard]] double mean_weight() const { return mean_weight_; }

  /// All rows, or `most` random ones if there are more. They keep their order.
  [[nodiscard]] StoredSample sample(Index most, std::uint64_t seed) const;
  /// The same of other rows, which are scaled like these.
  [[nodiscard]] StoredSample sample_of(const RowViews& others, Index most, std::uint64_t seed) const;

  void for_each_batch(const std::function<void(const Sample&)>& use) const { for_each_batch_of(views_, use); }
  /// The same of other rows. If they have weights, those must be the training rows'.
  void for_each_batch_of(const RowViews& views, const std::function<void(const Sample&)>& use) const;

 private:
  void measure_weights();
  void measure_targets(bool fit_intercept);
  /// No `positions` means all rows.
  [[nodiscard]] StoredSample load(const RowViews& views, std::vector<Index> positions) const;

  Backend& backend_;
  RowViews views_;
  std::vector<Index> present_;  ///< Empty unless some weights are zero.
  double mean_weight_ = 1;
  TargetScale scale_;
};

/// One random position from each of `count` equal runs of `total`.
std::vector<Index> stratified_positions(Index total, Index count, std::uint64_t seed);

}  // namespace greedy
