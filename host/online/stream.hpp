#pragma once

#include <memory>
#include <optional>

#include "online/constant_features.hpp"
#include "online/features.hpp"
#include "online/learner.hpp"
#include "online/warm_up.hpp"

namespace greedy {

/// Joins a feature map to a learner, and feeds them checked rows in batches, from host or backend memory.
class Stream {
 public:
  Stream(Backend& backend, const OnlineSettings& settings, Buffer<double> landmarks);

  [[nodiscard]] Index rows_seen() const { return warm_up_ ? warm_up_->rows() : learned_; }

  void learn(View x, View y, std::optional<MutableView> predictions);
  void predict(View x, MutableView predictions);
  [[nodiscard]] ModelParameters snapshot() const;
  [[nodiscard]] double coverage() const;

  void transfer(StateTransfer& state);

 private:
  /// Returns how many rows the warm-up took.
  Index warm_up(View x, View y, std::optional<MutableView> predictions);
  /// Learns at most one batch from the start of x and y. Returns how many rows.
  Index learn_batch(View x, View y, std::optional<MutableView> predictions);
  /// Hands `scaling_` to everything that depends on it.
  void apply_scaling();
  Matrix<double> stage(View x);

  Backend& backend_;
  OnlineSettings settings_;
  std::optional<WarmUp> warm_up_;
  ScaledKernel scaling_;
  ConstantFeatures constants_;
  std::unique_ptr<Features> features_;
  std::unique_ptr<Learner> learner_;
  Buffer<double> offsets_;  ///< Of the targets.
  Scratch<double> x_;
  Buffer<double> y_;
  Buffer<double> phi_;  ///< With an intercept, its last row is ones.
  Buffer<double> predictions_;
  Index learned_ = 0;
  bool supporting_ = true;  ///< Whether the support phase is still on.
  Index mapped_ = 0;        ///< The columns of `phi_` that hold the latest rows.
};

}  // namespace greedy
