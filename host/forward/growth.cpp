#include "forward/growth.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "forward/forward_selection.hpp"

namespace greedy {
namespace {

/// The validation error at each size.
class LearningCurve {
 public:
  struct Point {
    Index size;
    double error;
    double training_error = 0;
    std::vector<double> by_output{};
  };

  void add(Point point) { points_.push_back(std::move(point)); }
  [[nodiscard]] const Point& last() const { return points_.back(); }

  /// The fewest centers that are about as good as any number. With a ridge, more centers should do no harm,
  /// so a dip counts only if it is too deep for chance.
  [[nodiscard]] Point best(const Judge& judge) const {
    const auto lowest = std::ranges::min_element(points_, {}, &Point::error);
    auto best = judge.deviance(lowest->error) + kClearGain < judge.deviance(last().error) ? lowest
                                                                                          : points_.end() - 1;
    const double enough = best->error + negligible_gain(best->error, judge.error_of_mean());
    while (best != points_.begin() && best[-1].error <= enough && !has_hidden_gain(best[-1], *best)) --best;
    return *best;
  }

 private:
  /// Whether a step did much for an accurate output beside noisy ones, or for a kind of row that the judge
  /// does not have.
  static bool has_hidden_gain(const Point& before, const Point& after) {
    const auto gains = [](double from, double to) {
      return from > 1.25 * to + std::pow(kNegligibleError, 2);
    };
    return !std::ranges::equal(before.by_output, after.by_output, std::not_fn(gains)) ||
           before.training_error > 1.5 * std::max(before.error, after.training_error);
  }

  std::vector<Point> points_;
};

class Grower {
 public:
  Grower(const Task& task, const Sample& sample, const Candidate& start, const GrowthLimits& limits)
      : task_(task),
        sample_(sample),
        start_(start),
        limits_(limits),
        judge_(limits.judge),
        offered_(task.given_centers ? task.given_centers->rows() : sample.rows() + start.size()),
        capacity_(std::max(std::min(limits.centers, offered_), start.size())),
        selection_(task.backend, sample, start, task.given_centers, capacity_, task.settings.options.seed),
        meter_(task.plain_meter()) {}

  Growth run() {
    task_.monitor.begin_pass(most_steps());
    measure();
    std::optional<StopReason> reason;
    while (!(reason = reason_to_stop())) {
      const Index count = std::min(step_size(selection_.size()), capacity_ - selection_.size());
      const Index added = selection_.step(count);
      poor_steps_ = 4 * added <= count ? poor_steps_ + 1 : 0;
      if (added > 0) task_.report(history_.emplace_back(measure()));
    }
    return result(*reason);
  }

 private:
  /// Steps grow with the model, so that matrix products stay efficient. Interpolation and goals need finer
  /// ones.
  [[nodiscard]] Index step_size(Index centers) const {
    const bool fine = selection_.interpolates() || limits_.goal;
    return limits_.atoms_per_step.value_or(fine ? std::clamp<Index>(centers / 12, 4, 64)
                                                : std::clamp<Index>(centers / 4, 16, 128));
  }

  [[nodiscard]] Index most_steps() const {
    Index steps = 0;
    for (Index centers = selection_.size(); centers < capacity_; ++steps) centers += step_size(centers);
    return std::min(steps, limits_.iterations.value_or(steps));
  }

  [[nodiscard]] Expansion fit_so_far() const { return selection_.expansion(selection_.size()); }

  Iteration measure() {
    errors_ = meter_.measure(sample_, selection_.values());
    Iteration iteration{std::ssize(start_.history) + std::ssize(history_) + 1, selection_.size(),
                        errors_.rmse};
    if (judge_ == nullptr) return iteration;
    const Judge::Verdict validation = (*judge_)(fit_so_far());
    curve_.add({selection_.size(), validation.scaled_square, errors_.scaled_square, validation.by_output});
    iteration.validation_rmse = validation.rmse;
    return iteration;
  }

  [[nodiscard]] bool error_is_negligible() const {
    if (!limits_.negligible_error) return false;
    const double judged = judge_ == nullptr ? 0 : static_cast<double>(judge_->rows());
    const double share = judged / (judged + static_cast<double>(sample_.rows()));
    const double pooled =
        std::lerp(errors_.scaled_square, judge_ == nullptr ? 0 : curve_.last().error, share);
    return std::sqrt(pooled) <= *limits_.negligible_error;
  }

  /// Greedy choice fits noise most at middling sizes, where the error may rise before it falls again. So
  /// growth goes on to twice the best size, and further while that takes only a moment.
  [[nodiscard]] bool has_flattened() const {
    constexpr double kMomentOfWork = 4e9;
    const Index size = selection_.size();
    return limits_.negligible_error && judge_ != nullptr && size >= 2 * curve_.best(*judge_).size &&
           std::pow(size, 2) * static_cast<double>(sample_.rows()) >= kMomentOfWork;
  }

  [[nodiscard]] std::optional<StopReason> reason_to_stop() const {
    if (task_.monitor.cancelled()) return StopReason::cancelled;
    if (limits_.goal) {
      if (const auto reached = limits_.goal(errors_, [&] { return fit_so_far(); })) return reached;
    }
    if (poor_steps_ == 2 || selection_.size() == offered_) return StopReason::exhausted;
    if (error_is_negligible()) return StopReason::tolerance;
    if (selection_.size() >= limits_.centers) return StopReason::center_limit;
    if (has_flattened()) return StopReason::validation;
    if (limits_.iterations && std::ssize(history_) >= *limits_.iterations) return StopReason::iteration_limit;
    return std::nullopt;
  }

  [[nodiscard]] Growth result(StopReason reason) const {
    LearningCurve::Point kept{selection_.size(), judge_ == nullptr ? HUGE_VAL : curve_.last().error};
    if (limits_.negligible_error && reason != StopReason::tolerance) {
      if (judge_ != nullptr) kept = curve_.best(*judge_);
      // The objective of several outputs would hide an accurate one behind a noisy one.
      if (judge_ == nullptr && !selection_.interpolates() && sample_.outputs() == 1)
        kept.size = selection_.sufficient_size();
    }
    if (kept.size < selection_.size() &&
        (reason == StopReason::center_limit || reason == StopReason::exhausted)) {
      reason = judge_ == nullptr ? StopReason::stagnation : StopReason::validation;
    }
    Growth growth{
        {selection_.expansion(kept.size), start_.ridge, start_.precise, start_.history}, reason, kept.error};
    for (Index before = start_.size(); const Iteration& iteration : history_) {
      (std::exchange(before, iteration.centers) < kept.size ? growth.model.history : growth.surplus)
          .push_back(iteration);
    }
    return growth;
  }

  const Task& task_;
  Sample sample_;
  const Candidate& start_;
  const GrowthLimits& limits_;
  const Judge* judge_;
  Index offered_;
  Index capacity_;
  ForwardSelection selection_;
  ErrorMeter meter_;
  Errors errors_{};
  LearningCurve curve_;
  std::vector<Iteration> history_;
  Index poor_steps_ = 0;  ///< In a row, whose pools lay mostly in the span already.
};

}  // namespace

Growth grow(const Task& task, const Sample& sample, const Candidate& start, const GrowthLimits& limits) {
  return Grower(task, sample, start, limits).run();
}

}  // namespace greedy
