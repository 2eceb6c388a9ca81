#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>

#include "greedy/fit.hpp"

namespace greedy {

/// Keeps a fit's clock, and tells the caller of its progress.
class Monitor {
 public:
  explicit Monitor(std::function<bool(const Progress&)> progress) : progress_(std::move(progress)) {}

  /// `count` passes are still to come, at most.
  void expect_passes(int count) { passes_ = pass_ + count; }

  void begin_pass(Index max_iterations) {
    if (++pass_ > 1) tuning_seconds_ = seconds();
    max_iterations_ = max_iterations;
  }

  /// Fills in the iteration's time. Returns false once the caller has cancelled.
  bool report(Iteration& iteration) {
    iteration.seconds = seconds();
    cancelled_ =
        cancelled_ || (progress_ && !progress_({iteration, std::max(max_iterations_, iteration.number), pass_,
                                                passes_ == 0 ? 0 : std::max(passes_, pass_)}));
    return !cancelled_;
  }

  [[nodiscard]] bool cancelled() const { return cancelled_; }
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }
  /// The time before the last pass.
  [[nodiscard]] double tuning_seconds() const { return tuning_seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::function<bool(const Progress&)> progress_;
  Clock::time_point start_ = Clock::now();
  int pass_ = 0;
  int passes_ = 0;
  Index max_iterations_ = 0;
  double tuning_seconds_ = 0;
  bool cancelled_ = false;
};

}  // namespace greedy
