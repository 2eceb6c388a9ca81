#include "pursuit/pass.hpp"

#include <algorithm>
#include <cmath>

#include "pursuit/validation.hpp"

namespace greedy {
namespace {

/// A relative residual this small is rounding.
constexpr double kVanishedResidual = 1e-15;

/// The fit stagnates when this many iterations lower the residual by less than this fraction.
constexpr Index kStagnationWindow = 10;
constexpr double kStagnationGain = 1e-6;

/// Iterations without a gain on the validation rows. OSGLA's are dearer, and its error is smoother.
Index patience(const Settings& settings) { return settings.orthogonal() ? 5 : 20; }

/// |y - f|^2 + |c|_1 <= |y|^2, in the empirical norm and the caller's units, with c on normalized atoms.
bool paper_rule_holds(const Approximation& f, const std::vector<double>& units) {
  const Combination& terms = f.terms();
  double l1_norm = 0;
  for (std::size_t i = 0; i < terms.coefficients.size(); ++i) {
    l1_norm += std::abs(terms.coefficients[i]) * terms.norms[i / units.size()];
  }
  // Several outputs count as standardized.
  const double unit = units.size() == 1 ? units[0] : 1;
  const double explained = f.target_norm() * f.target_norm() - f.residual_norm() * f.residual_norm();
  return l1_norm * std::sqrt(f.total_weight()) <= unit * explained;
}

/// Given the root of the objective after each iteration.
bool stagnates(const std::vector<double>& history) {
  return std::ssize(history) > kStagnationWindow &&
         history.back() > (1 - kStagnationGain) * history.rbegin()[kStagnationWindow];
}

/// If several rules hold, the reason is the one that says most about the result.
std::optional<StopReason> reason_to_stop(const Pursuit& pursuit, const std::optional<Validation>& validation,
                                         const std::vector<double>& history, const Settings& settings,
                                         const std::vector<double>& units) {
  const Auto& options = settings.options;
  const Approximation& f = pursuit.approximation();
  const auto residual_within = [&](double fraction) {
    return f.residual_norm() <= fraction * f.target_norm();
  };

  if (options.max_error && f.largest_error(units) <= *options.max_error) return StopReason::max_error;
  if (options.tolerance && residual_within(*options.tolerance)) return StopReason::tolerance;
  if (pursuit.exhausted()) return StopReason::exhausted;
  if (residual_within(kVanishedResidual)) return StopReason::tolerance;
  if (options.paper_rule_from && pursuit.steps() >= *options.paper_rule_from && paper_rule_holds(f, units)) {
    return StopReason::paper_rule;
  }
  if (settings.max_centers && f.terms().size() >= *settings.max_centers) return StopReason::center_limit;
  if (settings.stop_on_validation && validation && validation->steps_since_gain() >= patience(settings)) {
    return StopReason::validation;
  }
  if (settings.stop_on_stagnation && stagnates(history)) return StopReason::stagnation;
  if (pursuit.steps() >= settings.max_iterations) return StopReason::iteration_limit;
  return std::nullopt;
}

/// The last steps before the center limit take fewer atoms, so as not to pass it.
Index atoms_for_step(const Approximation& f, const Settings& settings) {
  if (!settings.max_centers) return settings.atoms_per_step;
  return std::min(settings.atoms_per_step, *settings.max_centers - f.terms().size());
}

}  // namespace

Pass run_pass(const Task& task, const Problem& problem, const ScaledKernel& kernel, const ErrorMeter& meter) {
  const Settings& settings = task.settings;
  const std::vector<double> units = task.value_scale().unit;
  task.monitor.begin_pass(settings.max_iterations);
  KernelPursuit parts(task.backend, problem, kernel, settings, task.losses());
  Pursuit& pursuit = parts.pursuit();
  const Approximation& f = pursuit.approximation();
  std::optional<Validation> validation;
  if (problem.validation)
    validation.emplace(task.backend, parts.validation_pairs(), *problem.validation, meter,
                       settings.options.loss);

  std::vector<Iteration> history;
  std::vector<double> objectives;
  std::optional<StopReason> reason;
  while (!reason && !(reason = reason_to_stop(pursuit, validation, objectives, settings, units))) {
    const std::optional<Update> update = pursuit.step(atoms_for_step(f, settings));
    if (!update) continue;

    objectives.push_back(f.has_loss() ? std::sqrt(f.objective()) : f.residual_norm());
    Iteration& iteration = history.emplace_back(Iteration{pursuit.steps(), f.terms().size(), f.rmse(units)});
    if (validation) {
      validation->follow(*update, f.terms());
      iteration.validation_rmse = validation->errors().rmse;
    }
    if (!task.report(iteration)) reason = StopReason::cancelled;
  }

  Pass pass{.kernel = kernel,
            .terms = f.terms(),
            .iterations = pursuit.steps(),
            .stop_reason = *reason,
            .storage = parts.storage(),
            .double_sweeps = pursuit.selection().double_sweeps(),
            .validation_error = validation ? validation->errors().scaled_square : 0,
            .history = std::move(history)};
  if (validation && settings.stop_on_validation) {
    pass.terms = validation->best_terms();
    pass.iterations = validation->best_step();
    pass.validation_error = validation->best_errors().scaled_square;
  }
  return pass;
}

}  // namespace greedy
