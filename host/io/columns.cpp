#include "io/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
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

Index find_target(const Table& table, const std::string& target) {
  if (const std::optional<Index> named = find_column(table, target)) return *named;
  Index number = 0;
  const char* end = target.data() + target.size();
  if (std::from_chars(target.data(), end, number).ptr == end && number >= 1 && number <= table.columns) {
    return number - 1;
  }
  throw DataError(fmt::format("{} has no column \"{}\"; its columns are 1 to {}{}{}", table.source, target,
                              table.columns, table.names.empty() ? "" : ": ", fmt::join(table.names, ", ")));
}

std::vector<Index> positions_except(Index columns, const std::vector<Index>& excluded) {
  std::vector<Index> positions(columns);
  std::iota(positions.begin(), positions.end(), 0);
  for (const Index position : excluded) std::erase(positions, position);
  return positions;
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

TableSchema describe_columns(const Table& table, const std::optional<std::string>& target) {
  if (table.columns < 2) {
    throw DataError(fmt::format("{} has one column, but needs a feature and a target", table.source));
  }
  const Index position = target ? find_target(table, *target) : table.columns - 1;
  TableSchema schema{.target_positions = {position}};
  if (!table.names.empty()) {
    schema.target_names = {table.names[position]};
    schema.feature_names = table.names;
    schema.feature_names.erase(schema.feature_names.begin() + position);
  }
  return schema;
}

Dataset split_columns(const Table& table, const TableSchema& schema, Index features, Index outputs) {
  if (!table.names.empty() && !schema.feature_names.empty()) return split_by_name(table, schema);
  if (table.columns == features) return {table, std::nullopt};
  if (table.columns != features + outputs) {
    throw DataError(fmt::format("{} has {} columns, but needs {}, or {} with the target", table.source,
                                table.columns, features, features + outputs));
  }
  std::vector<Index> targets = schema.target_positions;
  if (targets.empty()) targets = positions_except(table.columns, positions_except(features, {}));
  return {table.select(positions_except(table.columns, targets)), table.select(targets)};
}

}  // namespace greedy
