#include "table/predictions.hpp"

#include <fmt/format.h>

#include <iterator>

#include "table/fields.hpp"

namespace greedy {

std::string prediction_header(const TableSchema& schema, Index outputs, const char* quantity) {
  const std::string plain = quantity != nullptr ? quantity : "prediction";
  const std::string prefix = quantity != nullptr ? plain + "_of_" : "predicted_";
  const std::span<const std::string> subjects =
      schema.classes.empty() ? std::span(schema.target_names) : std::span(schema.classes).last(outputs);
  std::vector<std::string> names;
  for (Index k = 0; k < outputs; ++k) {
    const std::string unnamed = outputs == 1 ? plain : fmt::format("{}_{}", plain, k + 1);
    names.push_back(subjects.empty() ? unnamed : csv_field(prefix + subjects[k]));
  }
  return fmt::format("{}\n", fmt::join(names, ","));
}

std::string prediction_lines(std::span<const double> predictions, Index outputs) {
  fmt::memory_buffer text;
  for (; !predictions.empty(); predictions = predictions.subspan(outputs)) {
    fmt::format_to(std::back_inserter(text), "{}\n", fmt::join(predictions.first(outputs), ","));
  }
  return fmt::to_string(text);
}

}  // namespace greedy
