#include "greedy/fit.hpp"

#include <algorithm>
#include <utility>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "api/fit_checks.hpp"
#include "api/huber.hpp"
#include "api/settings.hpp"
#include "backend/transfer.hpp"
#include "forward/learn.hpp"
#include "pursuit/learn.hpp"
#include "pursuit/memory_plan.hpp"

namespace greedy {
namespace {

double fit_operations(const ProblemShape& shape, const Settings& settings) {
  if (settings.is_forward()) {
    // Selection and tuning cost about as much as ten solves on the rows that they see.
    const Index centers = std::min(shape.atoms(), settings.max_centers.value_or(shape.atoms()));
    const Index rows = shape.rows + 10 * std::min(shape.rows, 16 * centers);
    return count_operations(rows, centers, shape.features + centers / 2);
  }
  const Index scored = std::min(shape.atoms(), settings.options.candidates.value_or(shape.atoms()));
  const double per_step = count_operations(shape.rows, scored, shape.features);
  // On a GPU a step has a fixed cost in launches and read-backs, which a small sweep never repays.
  constexpr double kLeastPerStep = 2e8;
  return per_step < kLeastPerStep ? 0 : per_step * static_cast<double>(settings.max_iterations);
}

/// Checks the data, chooses the device, and returns learn(task, limit), where limit = reserve(backend,
/// shape, settings).
template <class Reserve, class Learn>
FitResult run(Context& context, View x, View y, Settings& settings, Monitor& monitor, Reserve reserve,
              Learn learn) {
  const Auto& options = settings.options;
  const ProblemShape shape = check_shapes(x, y, options);
  check_kernel(settings.kernel, x.columns);
  const View centers = options.centers.value_or(View{});
  const View weights = options.weights.value_or(View{});
  const ValidationSet validation = options.validation.value_or(ValidationSet{});

  const auto [backend, reason] = context.backends().place(
      {fit_operations(shape, settings), any_on_device({x, y, centers, weights, validation.x, validation.y}),
       settings.is_forward() ? least_forward_bytes(shape, settings) : least_fit_bytes(shape, settings)});
  const auto limit = reserve(backend, shape, settings);
  check_rows(backend, x, y, options);

  const bool has_labels = options.loss == Loss::logistic;  // Centered, they count by their sign.
  const Rows rows(backend, {x, y, options.weights}, options.fit_intercept || has_labels);
  const Buffer<double> center_data = import_checked(backend, centers, "centers");
  Task task{backend, rows, std::nullopt, std::nullopt, settings, monitor};
  if (options.validation) task.validation = {validation.x, validation.y};
  if (options.centers) task.given_centers = center_data;
  if (has_labels) task.check_labels();
  FitResult result = learn(task, limit);
  result.summary.device_reason = reason;
  result.summary.fit_seconds = monitor.seconds();
  return result;
}

FitResult fit_with_loss(Context& context, View x, View y, const Settings& settings, const Monitor& monitor,
                        const FitOnce& fit_once) {
  if (settings.options.loss != Loss::huber) return fit_once(y, settings);
  return fit_huber(context, x, y, settings, monitor, fit_once);
}

/// The ridge solution on the kernel and centers of `model`. Of the options it uses `clip_bound`, and
/// those that `RefitOptions` has.
FitResult fit_coefficients(Context& context, const Model& model, View x, View y, const Auto& given,
                           Monitor& monitor) {
  const ModelParameters& basis = model.parameters();
  const ScaledKernel kernel{basis.kernel, basis.shift, basis.scale, basis.metric};
  Forward options{.kernel = basis.kernel,
                  .ridge = given.ridge,
                  .loss = given.loss,
                  .weights = given.weights,
                  .validation = given.validation,
                  .fit_intercept = given.fit_intercept,
                  .clip = given.clip,
                  .clip_bound = given.clip_bound,
                  .seed = given.seed};
  if (model.center_count() > 0)
    options.centers = row_major(basis.centers.data(), model.center_count(), model.features());
  check_shape(x, "x", kAnySize, model.features());
  return fit_with_loss(context, x, y, resolve(options, x.rows), monitor,
                       [&](View targets, Settings settings) {
                         return run(context, x, targets, settings, monitor, plan_forward,
                                    [&](const Task& task, const ForwardPlan& plan) {
                                      return learn_coefficients(task, plan, kernel);
                                    });
                       });
}

}  // namespace

FitResult fit(Context& context, View x, View y, const FitOptions& options) {
  const Settings given = resolve(options, x.rows);
  Monitor monitor(given.options.progress);
  FitResult result = fit_with_loss(context, x, y, given, monitor, [&](View targets, Settings settings) {
    return settings.is_forward() ? run(context, x, targets, settings, monitor, plan_forward, learn_forward)
                                 : run(context, x, targets, settings, monitor, reserve_fit, learn_by_pursuit);
  });
  if (!given.options.refit || monitor.cancelled()) return result;

  Monitor silent({});
  auto [model, refitted] = fit_coefficients(context, result.model, x, y, given.options, silent);
  result.model = std::move(model);
  result.summary.ridge = refitted.ridge;
  result.summary.held_out_rows = 0;
  result.summary.train_rmse = refitted.train_rmse;
  result.summary.train_max_error = refitted.train_max_error;
  result.summary.train_log_loss = refitted.train_log_loss;
  result.summary.huber_thresholds = refitted.huber_thresholds;
  result.summary.fit_seconds = monitor.seconds();
  return result;
}

FitResult refit(Context& context, const Model& model, View x, View y, const RefitOptions& options) {
  Monitor monitor({});
  return fit_coefficients(context, model, x, y,
                          {.ridge = options.ridge,
                           .loss = options.loss,
                           .weights = options.weights,
                           .validation = options.validation,
                           .fit_intercept = options.fit_intercept,
                           .clip = options.clip,
                           .seed = options.seed},
                          monitor);
}

}  // namespace greedy
