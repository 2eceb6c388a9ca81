#include "api/fit_checks.hpp"

#include <cfloat>
#include <string>
#include <utility>

#include "api/checks.hpp"
#include "greedy/error.hpp"

namespace greedy {
namespace {

void check_not_empty(View view, const std::string& name, const char* columns = "features") {
  if (view.rows == 0) throw DataError(name + " has no rows");
  if (view.columns == 0) throw DataError(name + " has no " + columns);
}

}  // namespace

ProblemShape check_shapes(View x, View y, const Auto& options) {
  check_shape(x, "x", kAnySize, kAnySize);
  check_not_empty(x, "x");
  check_shape(y, "y", x.rows, kAnySize);
  check_not_empty(y, "y", "columns");
  if (options.weights) {
    check_shape(*options.weights, "weights", x.rows, 1);
    require_host_bytes(16.0 * static_cast<double>(x.rows), "weighting this many rows");
  }
  ProblemShape shape{x.rows, x.columns, y.columns, std::nullopt, 0};
  if (options.centers) {
    check_shape(*options.centers, "centers", kAnySize, x.columns);
    check_not_empty(*options.centers, "centers");
    shape.given_centers = options.centers->rows;
  }
  if (options.validation) {
    check_shape(options.validation->x, "validation x", kAnySize, x.columns);
    check_not_empty(options.validation->x, "validation x");
    check_shape(options.validation->y, "validation y", options.validation->x.rows, y.columns);
    shape.validation_rows = options.validation->x.rows;
  }
  return shape;
}

void check_rows(Backend& backend, View x, View y, const Auto& options) {
  const ValidationSet validation = options.validation.value_or(ValidationSet{});
  for (const auto& [view, name] : {std::pair{x, "x"},
                                   {y, "y"},
                                   {options.weights.value_or(View{}), "weights"},
                                   {validation.x, "validation x"},
                                   {validation.y, "validation y"}}) {
    check_values(backend, view, name, DBL_MAX);
  }
}

}  // namespace greedy
