#include "table/predictions.hpp"

#include <fmt/format.h>

#include "table/fields.hpp"
#include "table/shares.hpp"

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
  const auto format_rows = [&](Index first, Index end) {
    fmt::memory_buffer text;
    for (Index i = first * outputs; i < end * outputs; ++i) {
      fmt::format_to(fmt::appender(text), "{}", predictions[i]);
      text.push_back((i + 1) % outputs == 0 ? '\n' : ',');
    }
    return fmt::to_string(text);
  };
  std::string lines;
  for (const std::string& share :
       in_shares(std::ssize(predictions) / outputs, predictions.size(), format_rows))
    lines += share;
  return lines;
}

}  // namespace greedy
