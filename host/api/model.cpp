#include "greedy/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {
namespace {

void require_valid(bool condition, std::string_view problem) {
  if (!condition) throw DataError(fmt::format("invalid model: {}", problem));
}

void check_array(const std::vector<double>& values, const char* name, Index size) {
  require_valid(std::ssize(values) == size,
                fmt::format("{} has {} values, but needs {}", name, values.size(), size));
  require_valid(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }),
                fmt::format("{} is not finite", name));
}

}  // namespace

void check_schema(const TableSchema& schema, Index features, Index outputs) {
  const auto absent_or = [](const auto& items, Index size) {
    return items.empty() || std::ssize(items) == size;
  };
  require_valid(absent_or(schema.feature_names, features) && absent_or(schema.target_names, outputs) &&
                    absent_or(schema.target_positions, outputs),
                "its table schema has the wrong number of columns");
  for (const Index position : schema.target_positions) {
    require_valid(position >= 0 && position < features + outputs &&
                      std::ranges::count(schema.target_positions, position) == 1,
                  "a target's position is repeated or outside the table");
  }
}

Model::Model(ModelParameters parameters) : parameters_(std::move(parameters)) {
  const ModelParameters& model = parameters_;
  check_kernel(model.kernel);
  require_valid(model.kernel.gamma.has_value(), "its kernel has no gamma");
  require_valid(features() > 0 && outputs() > 0, "it needs at least one feature and one output");
  check_array(model.shift, "shift", features());
  check_array(model.scale, "scale", features());
  check_array(model.centers, "centers", center_count() * features());
  check_array(model.coefficients, "coefficients", center_count() * outputs());
  check_array(model.intercept, "intercept", outputs());
  require_valid(
      std::ssize(model.lower) == outputs() && std::ranges::equal(model.lower, model.upper, std::less_equal{}),
      "it needs bounds with lower <= upper for each output");
  check_schema(model.schema, features(), outputs());
}

void Model::predict(Context& context, View queries, MutableView out) const {
  check_shape(queries, "queries", kAnySize, features());
  const double operations = count_operations(queries.rows, center_count(), features() + outputs());
  Backend& backend = context.backends().place({operations, any_on_device({queries, out})}).backend;
  check_output(backend, out, queries.rows, outputs());

  const ModelParameters& model = parameters_;
  const ScaledKernel kernel{model.kernel, model.shift, model.scale};
  const Buffer<double> centers =
      import_view(backend, row_major(model.centers.data(), center_count(), features()));
  const Buffer<double> coefficients =
      import_view(backend, row_major(model.coefficients.data(), center_count(), outputs()));
  const Buffer<double> intercept = import_view(backend, model.intercept);
  const Buffer<double> lower = import_view(backend, model.lower);
  const Buffer<double> upper = import_view(backend, model.upper);

  // A batch holds its rows twice, as given and embedded, and its sums twice.
  const Index row_bytes = 2 * (features() + 1 + outputs()) * kSizeOf<double>;
  const Index batch_bytes = std::min(backend.available_bytes() / 4, Index{64} << 20);
  const Index batch = std::max<Index>(batch_bytes / row_bytes, 1);
  for (Index first = 0; first < queries.rows; first += batch) {
    const Index rows = std::min(batch, queries.rows - first);
    const Buffer<double> x = import_checked(backend, queries.row_range(first, rows), "queries", first);
    const Buffer<double> values(backend, rows, outputs());
    evaluate_product<double>(backend, kernel, x, centers, coefficients, values);
    backend.for_each(rows, outputs(), maps::FinishPrediction{intercept, lower, upper, values});
    copy(backend, view_of(backend, values), out.row_range(first, rows));
  }
  backend.synchronize();
}

std::vector<double> Model::predict(Context& context, View queries) const {
  check_shape(queries, "queries", kAnySize, features());
  std::vector<double> predictions(queries.rows * outputs());
  predict(context, queries, row_major(predictions.data(), queries.rows, outputs()));
  return predictions;
}

}  // namespace greedy
