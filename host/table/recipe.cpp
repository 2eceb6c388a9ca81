#include "table/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>
#include <set>

#include "greedy/error.hpp"
#include "table/cells.hpp"
#include "table/columns.hpp"

namespace greedy {
namespace {

constexpr Index kMostLevels = 64;

enum class Kind { numbers, levels, too_many_words, empty };

/// What one column holds.
struct Census {
  Index numbers = 0;
  std::vector<std::string_view> words{};

  [[nodiscard]] Kind kind() const {
    if (words.empty()) return numbers > 0 ? Kind::numbers : Kind::empty;
    if (numbers >= std::ssize(words)) return Kind::numbers;
    std::set<std::string_view> distinct;
    for (std::size_t i = 0; i < words.size() && std::ssize(distinct) <= kMostLevels; ++i)
      distinct.insert(words[i]);
    const bool has_few = std::ssize(distinct) <= std::min(kMostLevels, (numbers + std::ssize(words)) / 2);
    // Such as 1,200 or $5, or with a unit if there are too many to be levels. As words they would be misread.
    static const std::regex kBare(R"([^\w<>]*\d+((,|\.|'|\s|\xC2\xA0|\xE2\x80\xAF)\d{3})*([.,]\d+)?[^\w+]*)");
    static const std::regex kWithUnit(R"([^\w]*\d+((,|\.|'|\s|\xC2\xA0|\xE2\x80\xAF)\d{3})*([.,]\d+)?\D*)");
    const auto resembles_number = [&](std::string_view word) {
      return word.size() < 100 && std::regex_match(word.begin(), word.end(), has_few ? kBare : kWithUnit);
    };
    const std::span sample = std::span(words).first(std::min<std::size_t>(words.size(), 100));
    if (2 * std::ranges::count_if(sample, resembles_number) > std::ssize(sample)) return Kind::numbers;
    return has_few ? Kind::levels : Kind::too_many_words;
  }
};

std::vector<Census> take_census(const Table& table) {
  std::vector<Census> census(table.columns);
  for (Index row = 0; row < table.rows(); ++row) {
    for (Index j = 0; j < table.columns; ++j) census[j].numbers += std::isnan(table.value(row, j)) ? 0 : 1;
  }
  for (const Table::Word& word : table.words) census[word.cell % table.columns].words.push_back(word.text);
  return census;
}

std::vector<std::string> levels_of(const Table& table, Index column) {
  std::set<std::string> levels;
  for (Index row = 0; row < table.rows(); ++row) levels.insert(table.text(row, column));
  levels.erase("");
  return {levels.begin(), levels.end()};
}

std::vector<std::string> names_at(const Table& table, const std::vector<Index>& positions) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < positions.size() && !table.names.empty(); ++i)
    names.push_back(table.names[positions[i]]);
  return names;
}

/// Why a column is no feature, if it is none.
const char* reason_to_leave_out(const Table& table, Index column, Kind kind) {
  if (kind == Kind::empty) return "it is empty";
  if (kind == Kind::too_many_words) return "it is text with many values; --categorical would encode it";
  const bool is_unnamed =
      !table.names.empty() && (table.names[0] == "column 1" || table.names[0] == "Unnamed: 0");
  return column == 0 && is_unnamed ? "a first column without a name is an index" : nullptr;
}

}  // namespace

TableSchema choose_targets(const Table& table, const ColumnChoices& choices) {
  if (table.columns < 2) {
    throw DataError(fmt::format("{} has one column, but needs a feature and a target", table.source));
  }
  TableSchema schema;
  std::set<Index> taken;
  const auto take = [&](const std::string& column) {
    const Index position = locate_column(table, column);
    if (!taken.insert(position).second) throw SettingError("the column " + column + " is given twice");
    return position;
  };
  if (choices.weight) schema.unused_positions.push_back(take(*choices.weight));
  for (const std::string& column : choices.ignored) schema.unused_positions.push_back(take(column));
  for (const std::string& column : choices.targets) schema.target_positions.push_back(take(column));
  for (const std::string& column : choices.categorical) take(column);
  if (choices.targets.empty()) {
    const std::vector<Index> free = feature_positions(schema, table.columns);
    if (free.empty()) throw DataError(fmt::format("{} has no column left as a target", table.source));
    schema.target_positions = {table.format == TableFormat::libsvm ? free.front() : free.back()};
    if (taken.contains(schema.target_positions[0])) {
      throw SettingError(
          "the last column is the target, and so cannot be --categorical; name another with --target");
    }
  }
  schema.target_names = names_at(table, schema.target_positions);
  return schema;
}

void choose_classes(const Table& table, bool classifies, TableSchema& schema) {
  if (table.words.empty()) return;
  const std::vector<Census> census = take_census(table);
  for (const Index target : schema.target_positions) {
    if (const Kind kind = census[target].kind(); kind == Kind::numbers || kind == Kind::empty) continue;
    schema.classes = levels_of(table, target);
    if (classifies && schema.classes.size() == 2 && schema.target_positions.size() == 1) return;
    throw DataError(
        fmt::format("{}: the target, {}, holds text with {} values, such as {}; {}", table.source,
                    table.column_label(target), schema.classes.size(), in_quotes(census[target].words[0]),
                    classifies ? "a classifier takes one such target, with two"
                               : "name another with --target, or classify two with fit --loss logistic"));
  }
}

void choose_features(const Table& table, const ColumnChoices& choices, TableSchema& schema,
                     const Notify& notify) {
  const std::vector<Census> census = take_census(table);
  std::set<Index> categorical;
  for (const std::string& column : choices.categorical) categorical.insert(locate_column(table, column));

  for (const Index column : feature_positions(schema, table.columns)) {
    const auto tell = [&](const std::string& choice) {
      notify(fmt::format("{}: {} {}", table.source, table.column_label(column), choice));
    };
    Kind kind = census[column].kind();
    if (categorical.contains(column) && kind != Kind::empty) kind = Kind::levels;
    if (const char* reason = reason_to_leave_out(table, column, kind)) {
      schema.unused_positions.push_back(column);
      tell(fmt::format("is left out: {}", reason));
    } else if (kind == Kind::levels) {
      const ColumnEncoding& encoding =
          schema.encodings.emplace_back(ColumnEncoding{levels_of(table, column)});
      tell(fmt::format("is one-hot encoded, with {} value{}", encoding.levels.size(),
                       encoding.levels.size() == 1 ? "" : "s"));
    } else {
      schema.encodings.emplace_back();
    }
  }
  if (schema.encodings.empty())
    throw DataError(fmt::format("{} has no column left as a feature", table.source));
  schema.feature_names = names_at(table, feature_positions(schema, table.columns));
  choose_fills(table, schema);
}

void choose_fills(const Table& table, TableSchema& schema) {
  std::vector<double> numbers;
  for (Index feature = 0; const Index column : feature_positions(schema, table.columns)) {
    ColumnEncoding& encoding = schema.encodings[feature++];
    numbers.clear();
    for (Index row = 0; row < table.rows() && encoding.levels.empty(); ++row) {
      if (!std::isnan(table.value(row, column))) numbers.push_back(table.value(row, column));
    }
    if (numbers.empty()) continue;
    const auto middle = numbers.begin() + std::ssize(numbers) / 2;
    std::ranges::nth_element(numbers, middle);
    encoding.fill = numbers.size() % 2 == 1
                        ? *middle
                        : std::midpoint(*middle, *std::max_element(numbers.begin(), middle));
  }
}

}  // namespace greedy
