#include "api/model_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/checks.hpp"
#include "greedy/error.hpp"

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
  Index columns = features;
  if (!schema.encodings.empty()) {
    columns = std::ssize(schema.encodings);
    Index encoded = 0;
    for (const ColumnEncoding& encoding : schema.encodings) {
      require_valid(std::isfinite(encoding.fill), "a column's fill value is not finite");
      encoded += std::max<Index>(std::ssize(encoding.levels), 1);
    }
    require_valid(encoded == features, "its encodings give the wrong number of features");
  }
  require_valid(absent_or(schema.feature_names, columns) && absent_or(schema.target_names, outputs) &&
                    absent_or(schema.target_positions, outputs),
                "its table schema has the wrong number of columns");
  require_valid(absent_or(schema.classes, std::max<Index>(outputs, 2)), "it has the wrong number of classes");
  std::vector<Index> positions = schema.target_positions;
  positions.append_range(schema.unused_positions);
  for (const Index position : positions) {
    require_valid(position >= 0 && position < columns + outputs + std::ssize(schema.unused_positions) &&
                      std::ranges::count(positions, position) == 1,
                  "a column's position is repeated or outside the table");
  }
}

void check_parameters(const ModelParameters& model) {
  const Index features = std::ssize(model.scale);
  const Index outputs = std::ssize(model.intercept);
  require_valid(features > 0 && outputs > 0, "it needs at least one feature and one output");
  const Index centers = std::ssize(model.centers) / features;
  check_kernel(model.kernel, features);
  require_valid(model.kernel.gamma.has_value(), "its kernel has no gamma");
  check_array(model.metric, "metric", std::ssize(model.metric) / features * features);
  check_array(model.shift, "shift", features);
  check_array(model.scale, "scale", features);
  check_array(model.centers, "centers", centers * features);
  check_array(model.coefficients, "coefficients", centers * outputs);
  check_array(model.intercept, "intercept", outputs);
  check_array(model.labels, "labels", model.labels.empty() ? 0 : 2 * outputs);
  require_valid(
      std::ssize(model.lower) == outputs && std::ranges::equal(model.lower, model.upper, std::less_equal{}),
      "it needs bounds with lower <= upper for each output");
  check_schema(model.schema, features, outputs);
}

}  // namespace greedy
