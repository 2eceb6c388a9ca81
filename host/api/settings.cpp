#include "api/settings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "api/checks.hpp"
#include "greedy/error.hpp"
#include "kernel/scaled_kernel.hpp"

namespace greedy {
namespace {

constexpr Index kDefaultAtomsPerStep = 32;
constexpr Index kLeastRowsPerAtom = 8;
/// A few atoms can separate many labels, and then have no finite best coefficients.
constexpr Index kLeastLabelsPerAtom = 200;
constexpr Index kDefaultMaxIterations = 300;
/// For forward selection, and for sampled steps, which rarely meet an atom twice.
constexpr Index kDefaultMaxCenters = 2048;

void check_ranges(const Auto& options) {
  check_count("atoms_per_step", options.atoms_per_step);
  check_count("max_iterations", options.max_iterations);
  check_count("max_centers", options.max_centers);
  check_count("paper_rule_from", options.paper_rule_from);
  check_count("candidates", options.candidates);
  check_range("relative_gamma", options.relative_gamma, "from 1e-100 to 1e100",
              [](double value) { return value >= 1e-100 && value <= 1e100; });
  check_range("ridge", options.ridge, "from 0 to 1e100",
              [](double value) { return value >= 0 && value <= 1e100; });
  check_range("clip_bound", options.clip_bound, "positive", [](double value) { return value > 0; });
  check_range("max_error", options.max_error, "at least 0", [](double value) { return value >= 0; });
  check_pursuit_ranges(options.tolerance, options.cutoff, options.weakness);
}

void check_all_used(const Settings& settings) {
  const Auto& options = settings.options;
  if (!settings.is_forward()) {
    return require(!options.ridge || options.refit, "the paper's methods use a ridge only for a refit");
  }
  const Auto usual;
  for (const auto& [given, setting] : {std::pair{options.paper_rule_from.has_value(), "paper_rule_from"},
                                       {options.weakness.values != usual.weakness.values, "weakness"},
                                       {options.candidates.has_value(), "candidates"},
                                       {options.refit, "refit"},
                                       {options.cutoff != usual.cutoff, "cutoff"},
                                       {options.storage != usual.storage, "storage"}}) {
    if (given) {
      throw SettingError(fmt::format("{} does not use {}; it is for rpsgla, rpgla and osgla",
                                     name(settings.method), setting));
    }
  }
}

void check_loss(const Settings& settings) {
  const Auto& options = settings.options;
  if (options.loss == Loss::squared) return;
  require(!settings.orthogonal(), "osgla has only the squared loss; use rpsgla, rpgla, forward or auto");
  require(!options.tolerance && !options.max_error && !options.paper_rule_from,
          "tolerance, max_error and paper_rule_from are for the squared loss");
  require(options.loss != Loss::logistic || !options.clip_bound,
          "log odds are never truncated, so clip_bound is not used");
}

void check_combinations(const Settings& settings) {
  const Auto& options = settings.options;
  require(settings.method != Method::rpgla || settings.atoms_per_step == 1,
          "rpgla takes one atom per step; for more, use rpsgla");
  require(!options.relative_gamma || !settings.kernel.has_width(), "give gamma or relative_gamma, not both");
  require(is_positive_definite(settings.kernel) || !(settings.is_forward() || options.refit),
          "a ridge needs a positive definite kernel: a radial one, or polynomial with offset >= 0");
  require(options.clip || !options.clip_bound, "clip_bound is not used when clipping is off");
  if (!options.candidates) return;
  require(*options.candidates >= settings.atoms_per_step, "candidates must be at least atoms_per_step");
  require(!options.centers, "candidates are drawn from the training rows, so centers cannot be given too");
  require(std::ranges::all_of(options.weakness.values, [](double value) { return value == 1; }),
          "sampled candidates certify no weakness; give one or the other");
  require(options.storage == Storage::automatic || options.storage == Storage::recomputed,
          "sampled candidates use no stored kernel matrix");
}

Settings pursuit_defaults(Method method, const Auto& options, Index rows) {
  const bool has_goal =
      options.max_iterations || options.tolerance || options.max_error || options.paper_rule_from;
  Index usual_atoms = std::min(kDefaultAtomsPerStep, options.candidates.value_or(kDefaultAtomsPerStep));
  // A first step that took most of the rows would interpolate their noise before validation could object.
  if (!has_goal && !options.max_centers) {
    usual_atoms = std::clamp<Index>(
        rows / (options.loss == Loss::logistic ? kLeastLabelsPerAtom : kLeastRowsPerAtom), 1, usual_atoms);
  }
  return {.method = method,
          .options = options,
          .kernel = options.kernel.value_or(gaussian()),
          .atoms_per_step = options.atoms_per_step.value_or(method == Method::rpgla ? 1 : usual_atoms),
          .max_iterations = options.max_iterations.value_or(kDefaultMaxIterations),
          .max_centers =
              options.candidates ? options.max_centers.value_or(kDefaultMaxCenters) : options.max_centers,
          .stop_on_validation = !has_goal,
          .stop_on_stagnation = !options.max_iterations};
}

Settings forward_defaults(Method method, Auto options) {
  bool size_is_given = options.max_iterations || options.tolerance || options.max_error || options.centers ||
                       (method == Method::forward && options.max_centers);
  if (options.ridge == 0 && options.loss == Loss::squared &&
      !size_is_given) {  // Interpolation is about every row.
    options.tolerance = kNegligibleError;
    size_is_given = true;
  }
  return {
      .method = method,
      .options = options,
      .kernel = options.kernel.value_or(gaussian()),
      .max_centers = options.centers ? options.max_centers : options.max_centers.value_or(kDefaultMaxCenters),
      .stop_on_validation = !size_is_given};
}

template <Method kMethod>
Settings with_defaults(const BatchOptions<kMethod>& options, Index rows) {
  const Auto common = options.template as<Method::automatic>();
  if (kMethod == Method::automatic || kMethod == Method::forward) return forward_defaults(kMethod, common);
  return pursuit_defaults(kMethod, common, rows);
}

}  // namespace

Settings resolve(const FitOptions& options, Index rows) {
  Settings settings = std::visit([&](const auto& chosen) { return with_defaults(chosen, rows); }, options);
  check_ranges(settings.options);
  check_all_used(settings);
  check_loss(settings);
  check_combinations(settings);
  if (settings.options.loss == Loss::logistic) settings.options.clip = false;
  return settings;
}

}  // namespace greedy
