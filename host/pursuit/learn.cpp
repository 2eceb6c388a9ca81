#include "pursuit/learn.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "greedy/error.hpp"
#include "kernel/evaluation.hpp"
#include "pursuit/distinct_rows.hpp"
#include "pursuit/pass.hpp"

namespace greedy {
namespace {

/// Candidates for gamma, in units of 1 / the median squared distance.
constexpr std::array kGammaFactors{1.0, 4.0, 16.0};
/// Gamma is chosen on at most this many rows, since a pass costs their square.
constexpr Index kPilotRows = 8192;

/// A seventh of the rows and at most 2,000; none if they would be too few to judge by.
Index rows_to_hold_out(Index rows) { return rows < 21 ? 0 : std::min<Index>(rows / 7, 2000); }

/// A problem, and where its training rows came from.
struct Split {
  Problem problem;
  std::optional<Vector<const Index>> original_rows{};  ///< Unset if they are the caller's, in order.

  [[nodiscard]] Split head(Index rows) const {
    Split part = *this;
    part.problem.training = problem.training.row_range(0, std::min(rows, problem.training.rows()));
    return part;
  }
};

struct Outcome {
  Pass pass;
  Split split;
};

class Learner {
 public:
  Learner(Backend& backend, const Problem& problem, const Settings& settings, Clock::time_point start)
      : backend_(backend),
        settings_(settings),
        options_(settings.options),
        start_(start),
        scale_(scale_target(backend, problem.training.y, options_)),
        whole_{problem} {
    whole_.problem.training.y = targets_ = normalize(problem.training.y);
    if (problem.validation) {
      validation_targets_ = normalize(problem.validation->y);
      whole_.problem.validation = {problem.validation->x, validation_targets_};
    }
  }

  FitResult fit() { return finish(choose_and_run()); }

 private:
  Outcome choose_and_run() {
    const Split split = settings_.needs_validation() ? shuffle_and_hold_out() : whole_;
    const Split& last = settings_.stop_on_validation && !whole_.problem.validation ? split : whole_;
    const Matrix<const double> x = whole_.problem.training.x;
    if (options_.kernel.gamma) return run(last, ScaledKernel::unscaled(options_.kernel, x.columns()));

    const ScaledKernel base = standardize(backend_, x, options_.kernel, options_.seed);
    const double relative = options_.relative_gamma.value_or(1);
    if (!split.problem.validation) return run(last, with_gamma_times(base, kGammaFactors[1] * relative));

    const Split pilot = split.head(kPilotRows);
    const bool pilot_is_last = pilot.problem.training.rows() == last.problem.training.rows() && relative == 1;
    passes_ = std::ssize(kGammaFactors) + (pilot_is_last ? 0 : 1);
    Outcome best = run(pilot, with_gamma_times(base, kGammaFactors[0]));
    for (std::size_t i = 1; i < kGammaFactors.size() && !cancelled_; ++i) {
      Outcome next = run(pilot, with_gamma_times(base, kGammaFactors[i]));
      if (next.pass.validation_rmse < best.pass.validation_rmse) best = std::move(next);
    }
    if (cancelled_ || pilot_is_last) return best;
    return run(last, with_gamma_times(best.pass.kernel, relative));
  }

  static ScaledKernel with_gamma_times(ScaledKernel scaled, double factor) {
    scaled.kernel.gamma = scaled.kernel.gamma.value_or(1) * factor;
    return scaled;
  }

  [[nodiscard]] Buffer<double> normalize(Vector<const double> y) const {
    Buffer<double> scaled(backend_, y.rows());
    backend_.for_each(y.rows(), 1, maps::Normalize{y, scale_.intercept, 1 / scale_.unit, scaled});
    return scaled;
  }

  Split shuffle_and_hold_out() {
    const Sample& all = whole_.problem.training;
    const Index held = whole_.problem.validation ? 0 : rows_to_hold_out(all.rows());
    if (held == 0 && !whole_.problem.validation) return whole_;
    order_ = shuffle_rows(backend_, all.x, options_.seed, {held, std::min(held + kPilotRows, all.rows())});
    shuffled_ = Buffer<double>(backend_, all.rows(), all.x.columns() + 1);
    const Sample shuffled{gather_rows(backend_, all.x, order_, shuffled_.column_range(1, all.x.columns())),
                          gather_rows(backend_, all.y, order_, shuffled_.column(0))};
    Split split{whole_.problem, order_.row_range(held, all.rows() - held)};
    split.problem.training = shuffled.row_range(held, all.rows() - held);
    if (held > 0) split.problem.validation = shuffled.row_range(0, held);
    return split;
  }

  Outcome run(const Split& split, const ScaledKernel& kernel) {
    if (++pass_ > 1) tuning_seconds_ = seconds();
    const auto observe = [&](Iteration& iteration) {
      iteration.seconds = seconds();
      cancelled_ =
          options_.progress && !options_.progress({iteration, settings_.max_iterations, pass_, passes_});
      return !cancelled_;
    };
    return {run_pass(backend_, split.problem, kernel, scale_, settings_, observe), split};
  }

  FitResult finish(Outcome outcome) {
    auto& [pass, split] = outcome;
    const Sample& all = whole_.problem.training;
    Scratch<Index> indices(backend_);
    const Vector<const Index> atoms = upload(backend_, pass.terms.atoms, indices);
    const Buffer<double> centers(backend_, atoms.rows(), all.x.columns());
    gather_rows(backend_, split.problem.centers(), atoms, centers);

    Summary summary{.method = settings_.method,
                    .device = backend_.traits().device,
                    .storage = pass.storage,
                    .stop_reason = cancelled_ ? StopReason::cancelled : pass.stop_reason,
                    .atoms_per_step = settings_.atoms_per_step,
                    .max_iterations = settings_.max_iterations,
                    .max_centers = settings_.max_centers,
                    .held_out_rows = all.rows() - split.problem.training.rows(),
                    .iterations = pass.iterations,
                    .double_sweeps = pass.double_sweeps,
                    .train_rmse = training_rmse(pass, centers),
                    .tuning_seconds = tuning_seconds_,
                    .center_indices = pass.terms.atoms,
                    .history = std::move(pass.history)};
    if (split.original_rows && !split.problem.given_centers) {
      const Buffer<Index> rows(backend_, atoms.rows());
      summary.center_indices = download(backend_, gather_rows(backend_, *split.original_rows, atoms, rows));
    }

    for (double& coefficient : pass.terms.coefficients) {
      coefficient *= scale_.unit;
      if (!std::isfinite(coefficient)) throw DataError("the model's coefficients overflow; rescale y");
    }
    Model model({.kernel = pass.kernel.kernel,
                 .shift = std::move(pass.kernel.shift),
                 .scale = std::move(pass.kernel.scale),
                 .centers = download_rows(backend_, centers),
                 .coefficients = std::move(pass.terms.coefficients),
                 .intercept = {scale_.intercept},
                 .lower = {scale_.intercept - scale_.clip_bound},
                 .upper = {scale_.intercept + scale_.clip_bound}});
    summary.fit_seconds = seconds();
    return {std::move(model), std::move(summary)};
  }

  /// Evaluates the terms afresh, so that the figure is the returned model's and not the loop's belief.
  [[nodiscard]] double training_rmse(const Pass& pass, Matrix<const double> centers) const {
    const Sample& all = whole_.problem.training;
    const Buffer<double> values(backend_, all.rows());
    evaluate_product<double>(backend_, pass.kernel, all.x, centers,
                             import_view(backend_, pass.terms.coefficients), values);
    const reductions::TruncatedError error{all.y, values, scale_.clip_bound / scale_.unit};
    return scale_.unit *
           std::sqrt(backend_.reduce(all.rows(), error).second / static_cast<double>(all.rows()));
  }

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(Clock::now() - start_).count();
  }

  Backend& backend_;
  const Settings& settings_;
  const Rpsgla& options_;
  Clock::time_point start_;
  TargetScale scale_;
  Buffer<double> targets_;
  Buffer<double> validation_targets_;
  Split whole_;
  Buffer<Index> order_;
  Buffer<double> shuffled_;  ///< The target, then the features.
  int pass_ = 0;
  int passes_ = 1;
  double tuning_seconds_ = 0;
  bool cancelled_ = false;
};

}  // namespace

FitResult learn(Backend& backend, const Problem& problem, const Settings& settings, Clock::time_point start) {
  return Learner(backend, problem, settings, start).fit();
}

}  // namespace greedy
