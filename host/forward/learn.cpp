#include "forward/learn.hpp"

#include <algorithm>
#include <numbers>
#include <utility>

#include "backend/transfer.hpp"
#include "forward/goal.hpp"
#include "forward/logistic.hpp"
#include "forward/solution.hpp"
#include "forward/tuning.hpp"
#include "forward/walk.hpp"
#include "training/distinct_rows.hpp"
#include "training/scaling.hpp"

namespace greedy {
namespace {

/// Up to here it is cheap to grow a second model, from the rival kernel.
constexpr Index kMostRowsForRival = 4000;

Choices choices_of(const Settings& settings) {
  const Auto& options = settings.options;
  const bool automatic = settings.method == Method::automatic;
  const Shape shape = automatic ? Shape::full : Shape::width;
  return {
      {.shape = settings.kernel.has_width() ? Shape::fixed : shape,
       .centers = automatic && settings.stop_on_validation && options.ridge.value_or(1) >= kLeastPlainRidge,
       .ridge = !options.ridge},
      automatic && !options.kernel};
}

class Learner {
 public:
  Learner(const Task& task, const ForwardPlan& plan)
      : task_(task),
        options_(task.settings.options),
        choices_(choices_of(task.settings)),
        bench_(task, plan, choices_.any() || task.settings.stop_on_validation),
        judge_(bench_.judge()) {}

  FitResult fit() {
    const Candidate mean = first_candidate(first_kernel());
    if (targets_vanish()) return finish({mean, StopReason::tolerance});
    const Tuning tuning = tune(bench_, mean, choices_);
    if (cancelled()) return finish({tuning.model, StopReason::cancelled});
    if (options_.max_error || options_.tolerance) return finish(pursue_goal(tuning));

    const bool may_give_up = task_.settings.stop_on_validation && choices_.freedom.ridge;
    if (may_give_up && judge_ == nullptr && !tuning.beats_mean) return finish({mean, StopReason::exhausted});
    Growth growth = choose_centers(tuning);
    // Few validation rows cannot confirm a faint effect, so one that the likelihood has found need only
    // survive.
    const double needed_gain = tuning.beats_mean ? -kClearGain : kClearGain;
    if (may_give_up && judge_ != nullptr &&
        judge_->deviance_of_mean() - judge_->deviance(growth.error) < needed_gain) {
      return finish({mean, StopReason::validation});
    }
    if (growth.model.size() == 0 || cancelled()) return finish(std::move(growth));

    Solution solution = polish(growth, tuning);
    if (options_.relative_gamma) solution = solve_on_selection(bench_, with_relative_gamma(solution.model));
    if (!cancelled()) complete(bench_, solution, choices_.freedom.ridge);
    growth.model = with_held_out_centers(std::move(solution.model));
    return finish(std::move(growth), solution.truncated);
  }

  FitResult refit(const ScaledKernel& kernel) {
    const Candidate mean = first_candidate(kernel);
    if (!task_.given_centers) return finish({mean, StopReason::exhausted});
    const Candidate start = targets_vanish() ? mean : tune(bench_, mean, choices_).model;
    Solution solution = solve_on_selection(bench_, with_given_centers(start, /*distinct_only=*/false));
    choose_precision_and_ridge(solution);
    complete(bench_, solution, choices_.freedom.ridge);
    return finish({std::move(solution.model), StopReason::exhausted}, solution.truncated);
  }

 private:
  [[nodiscard]] bool cancelled() const { return task_.monitor.cancelled(); }

  [[nodiscard]] bool targets_vanish() const {
    const TargetScale& scale = task_.rows.scale();
    return scale.least == scale.intercept && scale.greatest == scale.intercept;
  }

  [[nodiscard]] ScaledKernel first_kernel() const {
    const Kernel& kernel = task_.settings.kernel;
    if (kernel.has_width()) return ScaledKernel::as_given(kernel, task_.rows.features());
    return standardize(task_.backend, bench_.sample().x, kernel, options_.seed);
  }

  [[nodiscard]] Candidate first_candidate(ScaledKernel kernel) const {
    return {{std::move(kernel)}, options_.ridge ? *options_.ridge / task_.rows.mean_weight() : kFirstRidge};
  }

  [[nodiscard]] Candidate with_relative_gamma(Candidate model) const {
    model.kernel = model.kernel.with_gamma_times(options_.relative_gamma.value_or(1));
    return model;
  }

  [[nodiscard]] Candidate with_given_centers(Candidate model, bool distinct_only) const {
    Backend& backend = task_.backend;
    const Matrix<const double> given = task_.given_centers.value_or(Matrix<const double>{});
    const std::vector<double> distinct = download(backend, mark_distinct_rows(backend, given));
    for (Index row = 0; row < given.rows(); ++row) {
      if (distinct[row] == 1 || !distinct_only) model.sources.push_back(row);
    }
    model.centers = download_picked(backend, given, model.sources);
    return model;
  }

  [[nodiscard]] GrowthLimits limits() const {
    GrowthLimits limits{bench_.plan().centers, options_.max_iterations, options_.atoms_per_step, judge_};
    if (task_.settings.stop_on_validation) limits.negligible_error = kNegligibleError;
    // Before a goal is pursued, settings are chosen for an error safely below it.
    const double largest_unit = std::ranges::max(task_.rows.scale().unit);
    if (options_.max_error) limits.negligible_error = *options_.max_error / largest_unit / 10;
    if (options_.tolerance) limits.negligible_error = *options_.tolerance / 3;
    return limits;
  }

  [[nodiscard]] bool takes_all_given_centers() const {
    return task_.given_centers && task_.given_centers->rows() <= bench_.plan().centers &&
           !options_.max_iterations && !limits().negligible_error;
  }

  [[nodiscard]] Growth choose_centers(const Tuning& tuning) const {
    if (takes_all_given_centers())
      return {with_given_centers(tuning.model, /*distinct_only=*/true), StopReason::exhausted};
    Growth growth = grow(task_, bench_.selection(), tuning.model, limits());
    if (!tuning.rival || bench_.selection().rows() > kMostRowsForRival || cancelled()) return growth;
    // The judge has already had a say in the first, so it flatters that one.
    Growth second = grow(task_, bench_.selection(), *tuning.rival, limits());
    return judge_->deviance(second.error) < judge_->deviance(growth.error) + kClearGain ? second : growth;
  }

  void choose_precision_and_ridge(Solution& solution) const {
    if (judge_ == nullptr || !choices_.freedom.ridge) return;
    choose_ridge(bench_, solution);
    if (solution.error > kTinyError || solution.model.precise) return;
    Solution exact = solve_on_selection(bench_, {solution.model, 0, true, solution.model.history});
    if (exact.error < (1 - kNegligibleGain) * solution.error) solution = std::move(exact);
  }

  /// The best ridge and width for the growth's centers. If the data seems free of noise, other centers may
  /// replace them.
  [[nodiscard]] Solution polish(Growth& growth, const Tuning& tuning) const {
    Solution best = solve_on_selection(bench_, growth.model);
    if (judge_ == nullptr || growth.stop_reason == StopReason::tolerance) return best;
    choose_precision_and_ridge(best);
    // A large model often wants a narrower kernel than its pilot did, but moved centers were placed for this
    // one.
    const bool mostly_moved = 2 * std::ranges::count(best.model.sources, kMovedCenter) >= best.model.size();
    const bool width_is_free = choices_.freedom.shape != Shape::fixed;
    if (width_is_free && !mostly_moved && !growth.model.precise) best = choose_width(bench_, std::move(best));

    const bool may_interpolate =
        choices_.freedom.ridge ? best.error < kTinyError : width_is_free && best.model.precise;
    if (!may_interpolate || task_.given_centers || cancelled()) return best;
    Growth interpolant = interpolate(best.model, tuning);
    if (interpolant.model.size() == 0 || cancelled()) return best;
    Solution exact = solve_on_selection(bench_, interpolant.model);
    if (!(exact.error < best.error)) return best;
    growth = std::move(interpolant);
    return exact;
  }

  [[nodiscard]] Growth interpolate(const Candidate& model, const Tuning& tuning) const {
    const auto attempt = [&](const ScaledKernel& kernel) {
      return grow(task_, bench_.selection(), {{kernel}, choices_.freedom.ridge ? 0 : model.ridge, true},
                  limits());
    };
    const auto is_done = [&](const Growth& growth) {
      return growth.stop_reason == StopReason::tolerance || cancelled();
    };
    Growth best = attempt(tuning.rival ? tuning.rival->kernel : model.kernel);
    if (tuning.rival && !is_done(best)) {
      if (Growth second = attempt(model.kernel); second.error < best.error) best = std::move(second);
    }
    if (choices_.freedom.shape == Shape::fixed) return best;

    const auto step_width = [&](const Growth& from, double step) {
      return is_done(from) ? from : attempt(from.model.kernel.with_gamma_times(step));
    };
    // A smooth kernel is accurate only near its best width. For a rough one, wider is a little better.
    const KernelFamily family = best.model.kernel.kernel.family;
    if (!is_gaussian(family) && family != KernelFamily::inverse_multiquadric) {
      return family == KernelFamily::matern12 || family == KernelFamily::matern32
                 ? best
                 : walk(std::move(best), {0.25, 0.2, 2}, step_width);
    }
    return walk(walk(std::move(best), {2, 0.2, 6}, step_width), {std::numbers::sqrt2, 0.2, 1}, step_width);
  }

  /// Where a good part of the rows are centers, the held-out rows deserve their share.
  [[nodiscard]] Candidate with_held_out_centers(Candidate model) const {
    const Sample all = bench_.selection_with_held_out();
    const Index fitted = bench_.selection().rows();
    const Index size = std::min(bench_.plan().centers, model.size() * all.rows() / fitted);
    const bool applies = size > model.size() && 4 * model.size() > fitted && bench_.selection_is_whole() &&
                         !model.precise && !task_.given_centers && !options_.max_iterations;
    if (!applies || cancelled()) return model;
    Candidate grown =
        grow(task_, all, model, {.centers = size, .atoms_per_step = options_.atoms_per_step}).model;
    grown.output_ridges = std::move(model.output_ridges);
    return grown.output_ridges.empty() ? grown : solve_on_all_rows(bench_, std::move(grown));
  }

  [[nodiscard]] Growth pursue_goal(const Tuning& tuning) const {
    Candidate start = tuning.model;
    if (judge_ != nullptr && choices_.any()) {
      Growth pilot = choose_centers(tuning);
      if (cancelled()) return pilot;
      if (pilot.model.size() > 0) start = polish(pilot, tuning).model.without_centers();
    }
    return reach_goal(bench_, with_relative_gamma(start), limits(), choices_);
  }

  [[nodiscard]] FitResult finish(Growth growth, bool truncate = false) const {
    Candidate& model = growth.model;
    if (options_.loss == Loss::logistic && model.size() > 0) fit_log_odds(bench_, model);
    Summary summary{.stop_reason = growth.stop_reason,
                    .ridge = options_.ridge,
                    .max_iterations = options_.max_iterations.value_or(bench_.plan().centers),
                    .max_centers = bench_.plan().centers,
                    .held_out_rows = cancelled() ? bench_.held_out().rows() : 0,
                    .iterations = std::ssize(model.history),
                    .history = std::move(model.history)};
    if (!summary.ridge && model.size() > 0) summary.ridge = model.ridge * task_.rows.mean_weight();
    for (Index before = 0; const Iteration& step : summary.history) {
      summary.atoms_per_step =
          std::max(summary.atoms_per_step, step.centers - std::exchange(before, step.centers));
    }
    // Steps past the best size are history too, unless later ones took their place.
    if (!growth.surplus.empty() && growth.surplus[0].number == summary.iterations + 1) {
      summary.history.append_range(growth.surplus);
    }
    Bounds bounds = truncate || options_.clip_bound ? bench_.bounds() : Bounds::none(task_.rows.outputs());
    return task_.finish(std::move(model), bench_.sample(), std::move(bounds), std::move(summary));
  }

  const Task& task_;
  const Auto& options_;
  Choices choices_;
  Workbench bench_;
  const Judge* judge_;
};

}  // namespace

FitResult learn_forward(const Task& task, const ForwardPlan& plan) { return Learner(task, plan).fit(); }

FitResult learn_coefficients(const Task& task, const ForwardPlan& plan, const ScaledKernel& kernel) {
  return Learner(task, plan).refit(kernel);
}

}  // namespace greedy
