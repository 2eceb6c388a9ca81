#include "pursuit/learn.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "pursuit/pass.hpp"
#include "training/distinct_rows.hpp"
#include "training/scaling.hpp"

namespace greedy {
namespace {

/// Candidates for gamma, in units of 1 / the median squared distance.
constexpr std::array kGammaFactors{1.0, 4.0, 16.0};
/// Gamma is chosen on at most this many rows, since a pass costs their square.
constexpr Index kPilotRows = 8192;

/// A problem whose training rows are those of `source` from `first_row` on.
struct Split {
  Problem problem;
  const StoredSample* source;
  Index first_row = 0;

  [[nodiscard]] Split head(Index rows) const {
    Split part = *this;
    part.problem.training = problem.training.head(rows);
    return part;
  }
};

struct Outcome {
  Pass pass;
  Split split;
};

class Learner {
 public:
  Learner(const Task& task, Index most_rows)
      : task_(task),
        backend_(task.backend),
        settings_(task.settings),
        options_(settings_.options),
        bounds_(options_.clip ? Bounds::about_intercept(task.rows.scale(), options_.clip_bound)
                              : Bounds::none(task.rows.outputs())),
        meter_(task.meter(bounds_)),
        all_(task.rows.sample(most_rows, options_.seed)),
        whole_{{all_, std::nullopt, task.given_centers}, &all_} {
    if (!task.validation) return;
    validation_ = task.rows.sample_of(*task.validation, task.validation->x.rows, options_.seed);
    whole_.problem.validation = validation_;
  }

  FitResult fit() { return finish(choose_and_run()); }

 private:
  Outcome choose_and_run() {
    const Split split = settings_.needs_validation() ? shuffle_and_hold_out() : whole_;
    const Split& last = settings_.stop_on_validation && !whole_.problem.validation ? split : whole_;
    if (settings_.kernel.has_width())
      return run(last, ScaledKernel::as_given(settings_.kernel, all_.x.columns()));

    const ScaledKernel base = standardize(backend_, all_.x, settings_.kernel, options_.seed);
    const double relative = options_.relative_gamma.value_or(1);
    if (!split.problem.validation) return run(last, base.with_gamma_times(kGammaFactors[1] * relative));

    const Split pilot = split.head(kPilotRows);
    const bool pilot_is_last = pilot.problem.training.rows() == last.problem.training.rows() && relative == 1;
    task_.monitor.expect_passes(std::ssize(kGammaFactors) + (pilot_is_last ? 0 : 1));
    Outcome best = run(pilot, base.with_gamma_times(kGammaFactors[0]));
    for (std::size_t i = 1; i < kGammaFactors.size() && !task_.monitor.cancelled(); ++i) {
      Outcome next = run(pilot, base.with_gamma_times(kGammaFactors[i]));
      if (next.pass.validation_error < best.pass.validation_error) best = std::move(next);
    }
    if (task_.monitor.cancelled() || pilot_is_last) return best;
    return run(last, best.pass.kernel.with_gamma_times(relative));
  }

  Split shuffle_and_hold_out() {
    const Index rows = all_.rows();
    const Index held = whole_.problem.validation ? 0 : rows_to_hold_out(rows);
    if (held == 0 && !whole_.problem.validation) return whole_;
    shuffled_ = all_.pick(
        backend_, shuffle_rows(backend_, all_.x, options_.seed, {held, std::min(held + kPilotRows, rows)}));
    Split split{whole_.problem, &shuffled_, held};
    split.problem.training = shuffled_.row_range(held, rows - held);
    if (held > 0) split.problem.validation = shuffled_.head(held);
    return split;
  }

  Outcome run(const Split& split, const ScaledKernel& kernel) {
    return {run_pass(task_, split.problem, kernel, meter_), split};
  }

  FitResult finish(Outcome outcome) {
    auto& [pass, split] = outcome;
    Expansion expansion{pass.kernel, download_picked(backend_, split.problem.centers(), pass.terms.atoms),
                        pass.terms.coefficients, pass.terms.atoms};
    for (Index& source : expansion.sources) source += task_.given_centers ? 0 : split.first_row;
    return task_.finish(std::move(expansion), *split.source, bounds_,
                        {.storage = pass.storage,
                         .stop_reason = pass.stop_reason,
                         .atoms_per_step = settings_.atoms_per_step,
                         .max_iterations = settings_.max_iterations,
                         .max_centers = settings_.max_centers,
                         .held_out_rows = task_.rows.count() - split.problem.training.rows(),
                         .iterations = pass.iterations,
                         .double_sweeps = pass.double_sweeps,
                         .history = std::move(pass.history)});
  }

  const Task& task_;
  Backend& backend_;
  const Settings& settings_;
  const Auto& options_;
  Bounds bounds_;
  ErrorMeter meter_;
  StoredSample all_;
  StoredSample validation_;
  StoredSample shuffled_;
  Split whole_;
};

}  // namespace

FitResult learn_by_pursuit(const Task& task, Index most_rows) {
  task.monitor.expect_passes(1);
  return Learner(task, most_rows).fit();
}

}  // namespace greedy
