#include "forward/goal.hpp"

#include <cmath>
#include <utility>

#include "forward/solution.hpp"

namespace greedy {
namespace {

std::optional<StopReason> goal_met(const Auto& options, const Errors& errors, double margin) {
  if (options.max_error && errors.largest <= margin * *options.max_error) return StopReason::max_error;
  if (options.tolerance && std::sqrt(errors.scaled_square) <= margin * *options.tolerance)
    return StopReason::tolerance;
  return std::nullopt;
}

bool has_reached(const Growth& growth) {
  return growth.stop_reason == StopReason::max_error || growth.stop_reason == StopReason::tolerance;
}

/// The loop sees only a sample, so each time that meets the goal the claim is checked, and the margin
/// tightened.
Growth attempt(const Workbench& bench, const Candidate& start, GrowthLimits limits) {
  const Task& task = bench.task();
  const ErrorMeter meter = task.plain_meter();
  Candidate solved = start;
  const auto check = [&](const Expansion& fit) {
    if (fit.size() > solved.size()) solved = solve_on_all_rows(bench, {fit, start.ridge, start.precise});
    return goal_met(task.settings.options, meter.measure(task.rows, solved), 1);
  };
  double margin = 1;
  limits.goal = [&](const Errors& errors,
                    const std::function<Expansion()>& fit) -> std::optional<StopReason> {
    if (!goal_met(task.settings.options, errors, margin)) return std::nullopt;
    margin *= 0.8;
    return check(fit());
  };
  Growth growth = grow(task, bench.selection_with_held_out(), start, limits);
  if (task.monitor.cancelled()) return growth;
  if (!has_reached(growth)) growth.stop_reason = check(growth.model).value_or(growth.stop_reason);
  growth.model.coefficients = std::move(solved.coefficients);
  return growth;
}

}  // namespace

Growth reach_goal(const Workbench& bench, Candidate start, GrowthLimits limits, const Choices& choices) {
  constexpr int kMostNarrowings = 4;
  constexpr double kRidgeOfRounding = 1e-9;
  limits.negligible_error.reset();
  if (bench.held_out().rows() > 0) limits.judge = nullptr;  // Its rows are fitted from here on.
  const auto is_over = [&](const Growth& growth) {
    return has_reached(growth) || bench.task().monitor.cancelled();
  };
  const Growth first = attempt(bench, start, limits);
  Growth latest = first;
  if (!is_over(latest) && choices.freedom.ridge && start.ridge > 0) {
    // A smooth kernel that suited a ridge would swing wildly between noisy rows.
    KernelFamily& family = start.kernel.kernel.family;
    if (choices.family && start.ridge > kRidgeOfRounding && family != KernelFamily::matern12)
      family = KernelFamily::matern32;
    start = {{start.kernel}, 0, true};
    latest = attempt(bench, start, limits);
  }
  // A kernel can be too wide to tell all rows apart in double precision.
  for (int i = 0; i < kMostNarrowings && !is_over(latest) && start.precise &&
                  choices.freedom.shape != Shape::fixed && latest.stop_reason == StopReason::exhausted;
       ++i) {
    start.kernel = start.kernel.with_gamma_times(4);
    latest = attempt(bench, start, limits);
  }
  return has_reached(latest) ? latest : first;
}

}  // namespace greedy
