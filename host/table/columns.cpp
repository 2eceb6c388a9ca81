#include "table/columns.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <numeric>

#include "greedy/error.hpp"
#include "table/cells.hpp"
#include "table/shares.hpp"

namespace greedy {
namespace {

/// Finds a name as it is or, failing that, whatever its letter case, spaces and underscores.
class NameIndex {
 public:
  explicit NameIndex(const Table& table) : table_(table) {
    for (Index j = 0; j < std::ssize(table.names); ++j) alike_[loosely(table.names[j])].push_back(j);
  }

  [[nodiscard]] std::optional<Index> find(const std::string& name) const {
    const auto found = alike_.find(loosely(name));
    if (found == alike_.end()) return std::nullopt;
    std::vector<Index> exact = found->second;
    std::erase_if(exact, [&](Index j) { return table_.names[j] != name; });
    const std::vector<Index>& matches = exact.empty() ? found->second : exact;
    if (matches.size() == 1) return matches[0];
    throw DataError(
        fmt::format("{} has {} columns named {}", table_.source, matches.size(), in_quotes(name)));
  }

 private:
  static std::string loosely(const std::string& name) {
    std::string key = lower_case(name.starts_with("# ") ? name.substr(2) : name);
    std::erase_if(key, [](char c) { return c == ' ' || c == '_'; });
    return key;
  }

  const Table& table_;
  std::map<std::string, std::vector<Index>> alike_;
};

std::vector<Index> counting(Index first, Index count) {
  std::vector<Index> positions(count);
  std::ranges::iota(positions, first);
  return positions;
}

bool is_from_libsvm(const TableSchema& schema) {
  return !schema.feature_names.empty() && schema.feature_names.back().starts_with(kIndexPrefix);
}

Columns match_by_name(const Table& table, const TableSchema& schema) {
  const NameIndex index(table);
  Columns columns;
  std::vector<bool> is_taken(table.columns);
  // Two names that differ only in their case must not both settle for one column.
  const auto take = [&](const std::string& name) -> std::optional<Index> {
    const std::optional<Index> position = index.find(name);
    if (!position || is_taken[*position]) return std::nullopt;
    is_taken[*position] = true;
    return position;
  };
  for (const std::string& name : schema.feature_names) {
    const std::optional<Index> position = take(name);
    if (!position && table.format != TableFormat::libsvm) {
      throw DataError(fmt::format("{} lacks the feature {}", table.source, in_quotes(name)));
    }
    columns.features.push_back(position.value_or(kZeroColumn));
  }
  for (const std::string& name : schema.target_names) {
    if (const std::optional<Index> position = take(name)) columns.targets.push_back(*position);
  }
  if (columns.targets.size() != schema.target_names.size()) columns.targets.clear();
  return columns;
}

Columns match_by_index(const Table& table, Index features, Index outputs) {
  if (table.columns - 1 > features) {
    throw DataError(fmt::format("{} goes up to {}, but the model has {} features", table.source,
                                table.names.back(), features));
  }
  Columns columns{counting(1, table.columns - 1), counting(0, outputs == 1 ? 1 : 0)};
  columns.features.resize(features, kZeroColumn);
  return columns;
}

Columns match_by_position(const Table& table, const TableSchema& schema, Index features, Index outputs) {
  if (table.columns == features) return {counting(0, features), {}};
  const Index all = features + outputs + std::ssize(schema.unused_positions);
  if (table.columns == all) {
    if (schema.target_positions.empty()) return {counting(0, features), counting(features, outputs)};
    return {feature_positions(schema, all), schema.target_positions};
  }
  // Without the target, but with the unused columns. Where that could also be the reverse, it is refused.
  if (table.columns == all - outputs && table.columns != features + outputs) {
    Columns columns{feature_positions(schema, all), {}};
    for (Index& position : columns.features) {
      position -=
          std::ranges::count_if(schema.target_positions, [&](Index target) { return target < position; });
    }
    return columns;
  }
  throw DataError(fmt::format(
      "{} has {} columns, but needs {}, or {} with the target{}", table.source, table.columns, features, all,
      schema.unused_positions.empty() ? "" : " and the training file's other columns"));
}

}  // namespace

Index locate_column(const Table& table, const std::string& column) {
  if (const std::optional<Index> named = NameIndex(table).find(column)) return *named;
  Index number = 0;
  const char* end = column.data() + column.size();
  if (std::from_chars(column.data(), end, number).ptr == end && number >= 1 && number <= table.columns) {
    return number - 1;
  }
  const std::span shown = std::span(table.names).first(std::min<std::size_t>(table.names.size(), 50));
  throw DataError(fmt::format("{} has no column {}; its columns are 1 to {}{}{}", table.source,
                              in_quotes(column), table.columns, shown.empty() ? "" : ": ",
                              fmt::join(shown, ", ")));
}

std::vector<Index> feature_positions(const TableSchema& schema, Index columns) {
  std::vector<Index> positions = counting(0, columns);
  for (const Index position : schema.target_positions) positions[position] = -1;
  for (const Index position : schema.unused_positions) positions[position] = -1;
  std::erase(positions, -1);
  return positions;
}

Columns match_columns(const Table& table, const TableSchema& schema, Index feature_columns, Index outputs) {
  const bool is_libsvm = table.format == TableFormat::libsvm;
  if (is_libsvm && !is_from_libsvm(schema)) return match_by_index(table, feature_columns, outputs);
  if (!table.names.empty() && !schema.feature_names.empty()) return match_by_name(table, schema);
  return match_by_position(table, schema, feature_columns, outputs);
}

void drop_unlabeled(Table& table, const std::vector<Index>& targets, const Notify& notify) {
  const auto is_labeled = [&](Index row) {
    return std::ranges::all_of(
        targets, [&](Index j) { return !std::isnan(table.value(row, j)) || !table.word(row, j).empty(); });
  };
  const Index first =
      std::ranges::min(in_shares(table.rows(), table.values.size(), [&](Index row, Index end) {
        while (row < end && is_labeled(row)) ++row;
        return row < end ? row : table.rows();
      }));
  if (first == table.rows()) return;
  Table labeled = table.slice(0, first);
  for (Index row = first; row < table.rows(); ++row) {
    if (is_labeled(row)) labeled.append(table, row, 1);
  }
  if (labeled.rows() == 0) {
    throw DataError(
        fmt::format("{}: no row has a target, which is {}", table.source, table.column_label(targets[0])));
  }
  notify(fmt::format("{}: rows without a target are left out: {} of {}, from {} {} on", table.source,
                     table.rows() - labeled.rows(), table.rows(), table.row_noun(), table.lines[first]));
  table = std::move(labeled);
}

}  // namespace greedy
