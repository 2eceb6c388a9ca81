#include "api/huber.hpp"

#include <algorithm>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "api/fit_checks.hpp"
#include "api/huber_rounds.hpp"
#include "training/rows.hpp"

namespace greedy {

FitResult fit_huber(Context& context, View x, View y, const Settings& settings, const Monitor& monitor,
                    const FitOnce& fit_once) {
  constexpr Index kEarlyCenters = 120;
  constexpr int kMostEarlyRounds = 9;
  const Auto& options = settings.options;
  check_shapes(x, y, options);
  const ValidationSet validation = options.validation.value_or(ValidationSet{});
  require_host_bytes(
      40.0 * static_cast<double>(x.rows + validation.x.rows) * static_cast<double>(y.columns + 1),
      "the Huber loss");
  Backend& backend =
      context.backends()
          .place({0, any_on_device({x, y, options.weights.value_or(View{}), validation.x, validation.y})})
          .backend;
  check_rows(backend, x, y, options);
  const Rows checks_weights(backend, {x, y, options.weights}, options.fit_intercept);

  // RPSGA(co) sees no difference between far targets, but the intercept and the stopping rules would.
  HuberRounds rounds(context, x, y, options, /*slack=*/settings.is_forward() ? 1 : 16);
  const int least_early_rounds = settings.is_forward() ? 3 : 1;
  for (int done = 0;; ++done) {
    const bool is_last = done >= least_early_rounds && (rounds.settled() || done == kMostEarlyRounds);
    Settings round = settings;
    round.huber_thresholds = rounds.thresholds();
    if (!is_last) round.options.weights = rounds.early_weights();
    round.options.validation = rounds.tamed_validation();
    if (settings.is_forward()) {
      round.options.loss = Loss::squared;
      if (!is_last && round.max_centers) round.max_centers = std::min(*round.max_centers, kEarlyCenters);
    }
    FitResult result = fit_once(rounds.tamed_targets(), round);
    rounds.follow(result.model);
    if (!is_last && !monitor.cancelled()) continue;
    rounds.report(result.summary);
    result.summary.huber_thresholds = round.huber_thresholds;
    result.summary.fit_seconds = monitor.seconds();
    return result;
  }
}

}  // namespace greedy
