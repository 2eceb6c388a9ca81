#include "greedy/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "api/model_checks.hpp"
#include "backend/transfer.hpp"
#include "cpu/point_model.hpp"
#include "greedy/error.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {
namespace {

void check_size(std::size_t size, const char* name, Index needed) {
  if (std::cmp_not_equal(size, needed)) {
    throw DataError(fmt::format("{} has {} values, but needs {}", name, size, needed));
  }
}

void check_point(std::span<const double> point, Index features) {
  check_size(point.size(), "the point", features);
  const auto bad = std::ranges::find_if_not(point, [](double value) { return std::isfinite(value); });
  if (bad == point.end()) return;
  throw DataError(fmt::format("the point has {} at position {} (counted from 0)",
                              std::isnan(*bad) ? "NaN" : "an infinity", bad - point.begin()));
}

void check_result(std::span<const double> values) {
  if (std::ranges::all_of(values, [](double value) { return std::isfinite(value); })) return;
  throw DataError("the kernel overflows at this point");
}

}  // namespace

Model::Model(ModelParameters parameters) : parameters_(std::move(parameters)) {
  const ModelParameters& model = parameters_;
  check_parameters(model);
  parameters_.kernel = ScaledKernel::as_given(model.kernel, features()).kernel;
  const KernelForm form{
      .family = model.kernel.family, .rate = argument_rate(model.kernel), .degree = model.kernel.degree};
  packed_ = std::make_shared<cpu::PointModel>(model, form, argument_offset(model.kernel));
}

Model Model::with_schema(TableSchema schema) const {
  check_schema(schema, features(), outputs());
  Model described = *this;
  described.parameters_.schema = std::move(schema);
  return described;
}

void Model::predict_one(std::span<const double> point, std::span<double> values) const {
  check_point(point, features());
  check_size(values.size(), "values", outputs());
  packed_->evaluate(parameters_, point.data(), 0, outputs(), values.data());
  check_result(values);
  for (Index k = 0; k < outputs(); ++k) {
    values[k] = std::clamp(values[k], parameters_.lower[k], parameters_.upper[k]);
  }
}

double Model::predict_one(std::span<const double> point) const {
  double value = 0;
  predict_one(point, {&value, 1});
  return value;
}

void Model::jacobian(std::span<const double> point, std::span<double> derivative) const {
  check_point(point, features());
  check_size(derivative.size(), "derivative", outputs() * features());
  packed_->differentiate(parameters_, point.data(), derivative.data());
  check_result(derivative);

  const auto finite = [](double bound) { return std::isfinite(bound); };
  if (std::ranges::none_of(parameters_.lower, finite) && std::ranges::none_of(parameters_.upper, finite))
    return;
  std::array<double, 64> values{};
  for (Index k = 0; k < outputs(); ++k) {
    const Index slot = k % std::ssize(values);
    if (slot == 0)
      packed_->evaluate(parameters_, point.data(), k, std::min(std::ssize(values), outputs() - k),
                        values.data());
    if (values[slot] < parameters_.lower[k] || values[slot] > parameters_.upper[k]) {
      std::ranges::fill(derivative.subspan(k * features(), features()), 0);
    }
  }
}

void Model::predict(Context& context, View queries, MutableView out) const {
  check_shape(queries, "queries", kAnySize, features());
  const double operations = count_operations(queries.rows, center_count(), features() + outputs());
  Backend& backend = context.backends().place({operations, any_on_device({queries, out})}).backend;
  check_output(backend, out, queries.rows, outputs());

  const ModelParameters& model = parameters_;
  const ScaledKernel kernel{model.kernel, model.shift, model.scale, model.metric};
  const Buffer<double> centers = import_rows(backend, model.centers, features());
  const Buffer<double> coefficients = import_rows(backend, model.coefficients, outputs());
  const Buffer<double> intercept = import_view(backend, model.intercept);
  const Buffer<double> lower = import_view(backend, model.lower);
  const Buffer<double> upper = import_view(backend, model.upper);

  // A batch holds its rows as given, scaled, mapped and embedded, and its sums twice.
  const Index row_bytes =
      2 * (features() + std::ssize(model.metric) / features() + 1 + outputs()) * kSizeOf<double>;
  const Index batch_bytes = std::min(backend.available_bytes() / 4, Index{64} << 20);
  const Index batch = std::max<Index>(batch_bytes / row_bytes, 1);
  for (Index first = 0; first < queries.rows; first += batch) {
    backend.check_interrupt();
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
