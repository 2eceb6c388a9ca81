#include "table/recipe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <regex>
#include <set>
#include <unordered_set>

#include "greedy/error.hpp"
#include "table/cells.hpp"
#include "table/columns.hpp"
#include "table/medians.hpp"
#include "table/shares.hpp"

namespace greedy {
namespace {

constexpr Index kMostLevels = 64;
/// With more, the words are markers in a column of numbers.
constexpr Index kMostNumbersAmongLevels = 10;
constexpr Index kFirstWords = 100;

enum class Kind { numbers, levels, too_many_words, empty };

/// What one column holds.
struct Census {
  Index numbers = 0;
  Index words = 0;
  Index distinct_numbers = 0;  ///< Counted only among words, and until they are too many.
  std::vector<std::string_view> first_words{};
  std::unordered_set<std::string_view> distinct{};  ///< Until they are too many.

  void add(std::string_view word) {
    if (++words <= kFirstWords) first_words.push_back(word);
    if (std::ssize(distinct) <= kMostLevels) distinct.insert(word);
  }

  void add_later(const Census& other) {
    numbers += other.numbers;
    words += other.words;
    first_words.append_range(other.first_words);
    first_words.resize(std::min(words, kFirstWords));
    distinct.insert_range(other.distinct);
  }

  /// Such as 1,200 or $5, or with one unit if there are too many to be levels. As words they would be
  /// misread.
  [[nodiscard]] bool resembles_numbers(bool has_few) const {
    static const std::regex kDecorated(
        R"([^\w<>#]*\d+(?:(?:[,.'\s]|\xC2\xA0|\xE2\x80\xAF)\d{3})*(?:[.,]\d+)?[^\w+]*(\D*))");
    std::map<std::string, Index> by_unit;
    for (const std::string_view word : first_words) {
      std::cmatch match;
      if (word.size() >= 100 || !std::regex_match(word.begin(), word.end(), match, kDecorated)) continue;
      if ((!has_few || match.length(1) == 0) && 2 * ++by_unit[match[1]] > std::ssize(first_words))
        return true;
    }
    return false;
  }

  [[nodiscard]] Kind kind() const {
    if (words == 0) return numbers > 0 ? Kind::numbers : Kind::empty;
    if (numbers >= words) return Kind::numbers;
    const bool has_few = std::ssize(distinct) <= std::min(kMostLevels, (numbers + words) / 2);
    if (has_few && distinct_numbers > kMostNumbersAmongLevels) return Kind::numbers;
    if (resembles_numbers(has_few)) return Kind::numbers;
    return has_few ? Kind::levels : Kind::too_many_words;
  }
};

/// The distinct numbers of a column, up to `most` of them.
std::unordered_set<double> numbers_in(const Table& table, Index column, Index most) {
  std::unordered_set<double> seen;
  for (Index row = 0; row < table.rows() && std::ssize(seen) < most; ++row) {
    if (!std::isnan(table.value(row, column))) seen.insert(table.value(row, column));
  }
  return seen;
}

std::vector<Census> take_census(const Table& table) {
  const auto count = [&](Index first, Index end) {
    std::vector<double> numbers(table.columns);  // As doubles, they are counted in vectors.
    for (Index row = first; row < end; ++row) {
      for (Index j = 0; j < table.columns; ++j) numbers[j] += std::isnan(table.value(row, j)) ? 0 : 1;
    }
    std::vector<Census> share(table.columns);
    for (Index j = 0; j < table.columns; ++j) share[j].numbers = static_cast<Index>(numbers[j]);
    for (const Table::Word& word : table.words_in(first, end - first))
      share[word.cell % table.columns].add(word.text);
    return share;
  };
  std::vector<Census> census(table.columns);
  // A share of few rows would take less memory than its census, however wide it is.
  const Index cells = table.rows() * std::min<Index>(table.columns, 1000);
  for (const std::vector<Census>& share : in_shares(table.rows(), cells, count)) {
    for (Index j = 0; j < table.columns; ++j) census[j].add_later(share[j]);
  }
  for (Index j = 0; j < table.columns; ++j) {
    if (census[j].words == 0 || census[j].numbers == 0) continue;
    census[j].distinct_numbers = std::ssize(numbers_in(table, j, kMostNumbersAmongLevels + 1));
  }
  return census;
}

std::vector<std::string> levels_of(const Table& table, Index column, const Census& census) {
  std::set<std::string> levels(census.distinct.begin(), census.distinct.end());
  if (std::ssize(census.distinct) > kMostLevels) {
    for (const Table::Word& word : table.words) {
      if (word.cell % table.columns == column) levels.insert(word.text);
    }
  }
  for (const double number : numbers_in(table, column, census.numbers)) levels.insert(number_text(number));
  return {std::from_range, levels};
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
  const auto is_target = [&](const Table::Word& word) {
    return std::ranges::contains(schema.target_positions, word.cell % table.columns);
  };
  if (std::ranges::none_of(table.words, is_target)) return;
  const std::vector<Census> census = take_census(table);
  for (const Index target : schema.target_positions) {
    if (const Kind kind = census[target].kind(); kind == Kind::numbers || kind == Kind::empty) continue;
    schema.classes = levels_of(table, target, census[target]);
    if (classifies && schema.classes.size() == 2 && schema.target_positions.size() == 1) return;
    throw DataError(fmt::format(
        "{}: the target, {}, holds text with {} values, such as {}; {}", table.source,
        table.column_label(target), schema.classes.size(), in_quotes(census[target].first_words[0]),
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
          schema.encodings.emplace_back(ColumnEncoding{levels_of(table, column, census[column])});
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
  const std::vector<double> medians = column_medians(table);
  for (Index feature = 0; const Index column : feature_positions(schema, table.columns)) {
    ColumnEncoding& encoding = schema.encodings[feature++];
    if (encoding.levels.empty()) encoding.fill = medians[column];
  }
}

}  // namespace greedy
