#include "io/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <iterator>
#include <numeric>

#include "greedy/error.hpp"

namespace greedy {
namespace {

std::optional<Index> find_column(const Table& table, const std::string& name) {
  const auto count = std::ranges::count(table.names, name);
  if (count > 1) throw DataError(fmt::format("{} has {} columns named \"{}\"", table.source, count, name));
  if (count == 0) return std::nullopt;
  return std::ranges::find(table.names, name) - table.names.begin();
}

std::vector<Index> positions_except(Index columns, const std::vector<Index>& excluded) {
  std::vector<Index> positions(columns);
  std::iota(positions.begin(), positions.end(), 0);
  for (const Index position : excluded) std::erase(positions, position);
  return positions;
}

std::vector<Index> feature_positions(Index columns, std::vector<Index> targets,
                                     const std::vector<Index>& unused) {
  targets.insert(targets.end(), unused.begin(), unused.end());
  return positions_except(columns, targets);
}

Dataset split_by_name(const Table& table, const TableSchema& schema) {
  std::vector<Index> features;
  for (const std::string& name : schema.feature_names) {
    const std::optional<Index> position = find_column(table, name);
    if (!position) throw DataError(fmt::format("{} lacks the feature \"{}\"", table.source, name));
    features.push_back(*position);
  }
  std::vector<Index> targets;
  for (const std::string& name : schema.target_names) {
    if (const std::optional<Index> position = find_column(table, name)) targets.push_back(*position);
  }
  const bool has_targets = !targets.empty() && targets.size() == schema.target_names.size();
  return {table.select(features), has_targets ? std::optional(table.select(targets)) : std::nullopt};
}

}  // namespace

Index locate_column(const Table& table, const std::string& column) {
  if (const std::optional<Index> named = find_column(table, column)) return *named;
  Index number = 0;
  const char* end = column.data() + column.size();
  if (std::from_chars(column.data(), end, number).ptr == end && number >= 1 && number <= table.columns) {
    return number - 1;
  }
  throw DataError(fmt::format("{} has no column \"{}\"; its columns are 1 to {}{}{}", table.source, column,
                              table.columns, table.names.empty() ? "" : ": ", fmt::join(table.names, ", ")));
}

TableSchema describe_columns(const Table& table, const std::vector<std::string>& targets,
                             const std::vector<Index>& unused) {
  if (table.columns < 2) {
    throw DataError(fmt::format("{} has one column, but needs a feature and a target", table.source));
  }
  TableSchema schema{.unused_positions = unused};
  std::vector<Index>& positions = schema.target_positions;
  if (targets.empty()) positions = {positions_except(table.columns, unused).back()};
  for (const std::string& target : targets) {
    const Index position = locate_column(table, target);
    if (std::ranges::count(positions, position) + std::ranges::count(unused, position) > 0) {
      throw SettingError("the column " + target + " is given twice");
    }
    positions.push_back(position);
  }
  const std::vector<Index> features = feature_positions(table.columns, positions, unused);
  if (features.empty()) throw DataError(fmt::format("{} has no column left as a feature", table.source));
  const Table header{.names = table.names, .columns = table.columns};
  schema.target_names = header.select(positions).names;
  schema.feature_names = header.select(features).names;
  return schema;
}

Dataset split_columns(const Table& table, const TableSchema& schema, Index features, Index outputs) {
  if (!table.names.empty() && !schema.feature_names.empty()) return split_by_name(table, schema);
  if (table.columns == features) return {table, std::nullopt};
  const Index all = features + outputs + std::ssize(schema.unused_positions);
  if (table.columns != all) {
    throw DataError(fmt::format(
        "{} has {} columns, but needs {}, or {} with the target{}", table.source, table.columns, features,
        all, schema.unused_positions.empty() ? "" : " and the training file's other columns"));
  }
  std::vector<Index> targets = schema.target_positions;
  if (targets.empty()) targets = positions_except(features + outputs, positions_except(features, {}));
  return {table.select(feature_positions(all, targets, schema.unused_positions)), table.select(targets)};
}

std::string prediction_header(const TableSchema& schema, Index outputs, const char* quantity) {
  const std::string plain = quantity != nullptr ? quantity : "prediction";
  const std::string prefix = quantity != nullptr ? plain + "_of_" : "predicted_";
  std::vector<std::string> names;
  for (Index k = 0; k < outputs; ++k) {
    const std::string unnamed = outputs == 1 ? plain : fmt::format("{}_{}", plain, k + 1);
    names.push_back(schema.target_names.empty() ? unnamed : csv_field(prefix + schema.target_names[k]));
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
