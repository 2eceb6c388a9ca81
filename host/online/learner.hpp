// Online learners: linear in the features, whatever map produced them.
#pragma once

#include <memory>

#include "backend/transfer.hpp"
#include "online/settings.hpp"

namespace greedy {

/// Consecutive rows of a stream.
struct Batch {
  Matrix<const double> features;  ///< size x rows
  Matrix<const double> targets;   ///< rows x outputs
  Matrix<double> predictions;     ///< rows x outputs
  Index seen;                     ///< The rows before these.

  [[nodiscard]] Index rows() const { return targets.rows(); }
  [[nodiscard]] Batch part(Index first, Index count) const {
    return {features.column_range(first, count), targets.row_range(first, count),
            predictions.row_range(first, count), seen + first};
  }
  [[nodiscard]] routines::Rounds with(Matrix<double> weights) const {
    return {features.rows(), rows(), targets.columns(), features, targets, predictions, weights};
  }
};

class Learner {
 public:
  Learner(Backend& backend, const OnlineSettings& settings)
      : backend_(backend), weights_(zeros(backend, settings.size(), settings.outputs)) {}
  Learner(const Learner&) = delete;
  Learner& operator=(const Learner&) = delete;
  virtual ~Learner() = default;

  /// The next prediction is phi' weights.
  [[nodiscard]] Matrix<const double> weights() const { return weights_; }

  /// Predicts and then learns each row in turn.
  virtual void learn(const Batch& batch) = 0;
  /// The same in the support phase, while the feature map first grows.
  virtual void learn_support(const Batch& batch) = 0;

  virtual void transfer(StateTransfer& state) { state.field("weights", backend_, weights_); }

 protected:
  Backend& backend_;
  Buffer<double> weights_;
};

/// A learner that, as in the paper, does kernel gradient descent until the landmarks are complete, and only
/// gathers its own statistics meanwhile.
class TwoPhaseLearner : public Learner {
 public:
  TwoPhaseLearner(Backend& backend, const OnlineSettings& settings)
      : Learner(backend, settings), largest_squared_norm_(zeros(backend, 1)) {}

  void learn_support(const Batch& batch) final {
    constexpr double kSupportStep = 0.5;
    backend_.run(routines::GradientDescent{batch.with(weights_), step_size(kSupportStep)});
    observe(batch);
  }

  void transfer(StateTransfer& state) override {
    Learner::transfer(state);
    state.field("largest_squared_norm", backend_, largest_squared_norm_);
  }

 protected:
  virtual void observe(const Batch& batch) = 0;
  [[nodiscard]] routines::StepSize step_size(double step) const { return {step, largest_squared_norm_}; }

 private:
  Buffer<double> largest_squared_norm_;
};

/// NOGD, F-OKR or SOKR.
std::unique_ptr<Learner> make_gradient_learner(Backend& backend, const OnlineSettings& settings);
/// FTL, exact or sketched.
std::unique_ptr<Learner> make_least_squares_learner(Backend& backend, const OnlineSettings& settings);

}  // namespace greedy
