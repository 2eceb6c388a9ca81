#include "greedy/fit.hpp"

#include <algorithm>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "api/settings.hpp"
#include "greedy/error.hpp"
#include "pursuit/learn.hpp"
#include "pursuit/memory_plan.hpp"

namespace greedy {
namespace {

void check_not_empty(View view, const std::string& name) {
  if (view.rows == 0) throw DataError(name + " has no rows");
  if (view.columns == 0) throw DataError(name + " has no features");
}

ProblemShape check_shapes(View x, View y, const Rpsgla& options) {
  check_shape(x, "x", kAnySize, kAnySize);
  check_not_empty(x, "x");
  check_shape(y, "y", x.rows, 1);
  ProblemShape shape{x.rows, x.columns, std::nullopt, 0};
  if (options.centers) {
    check_shape(*options.centers, "centers", kAnySize, x.columns);
    check_not_empty(*options.centers, "centers");
    shape.given_centers = options.centers->rows;
  }
  if (options.validation) {
    check_shape(options.validation->x, "validation x", kAnySize, x.columns);
    check_not_empty(options.validation->x, "validation x");
    check_shape(options.validation->y, "validation y", options.validation->x.rows, 1);
    shape.validation_rows = options.validation->x.rows;
  }
  return shape;
}

double fit_operations(const ProblemShape& shape, const Settings& settings) {
  const Index scored = std::min(shape.atoms(), settings.options.candidates.value_or(shape.atoms()));
  const double per_step = count_operations(shape.rows, scored, shape.features);
  // On a GPU a step has a fixed cost in launches and read-backs, which a small sweep never repays.
  constexpr double kLeastPerStep = 2e8;
  return per_step < kLeastPerStep ? 0 : per_step * static_cast<double>(settings.max_iterations);
}

}  // namespace

FitResult fit(Context& context, View x, View y, const FitOptions& options) {
  const Clock::time_point start = Clock::now();
  Settings settings = resolve(options, x.rows);
  const ProblemShape shape = check_shapes(x, y, settings.options);
  const View centers = settings.options.centers.value_or(View{});
  const ValidationSet validation = settings.options.validation.value_or(ValidationSet{});

  const auto [backend, reason] = context.backends().place(
      {fit_operations(shape, settings), any_on_device({x, y, centers, validation.x, validation.y}),
       least_fit_bytes(shape, settings)});
  reserve_fit(backend, shape, settings);

  const Buffer<double> x_data = import_checked(backend, x, "x");
  const Buffer<double> y_data = import_checked(backend, y, "y");
  const Buffer<double> center_data = import_checked(backend, centers, "centers");
  const Buffer<double> validation_x = import_checked(backend, validation.x, "validation x");
  const Buffer<double> validation_y = import_checked(backend, validation.y, "validation y");
  Problem problem{{x_data, y_data}};
  if (settings.options.centers) problem.given_centers = center_data;
  if (settings.options.validation) problem.validation = {validation_x, validation_y};

  FitResult result = learn(backend, problem, settings, start);
  result.summary.device_reason = reason;
  return result;
}

}  // namespace greedy
