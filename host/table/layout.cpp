#include "table/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <ranges>

#include "greedy/error.hpp"
#include "table/fields.hpp"

namespace greedy {
namespace {

/// In order of preference: a comma may be a decimal mark, and spaces may be part of a word.
constexpr std::array kSeparators{'\t', ';', ',', '|', ' '};

bool is_number(std::string_view field) { return parse_number(field) || parse_number(field, Decimal::comma); }
bool is_word(const std::string& field) { return !is_missing(field) && !is_number(field); }

struct Record {
  std::vector<std::string> fields;
  Index first_line;
  Index last_line;
  bool is_comment;

  [[nodiscard]] Index width() const { return std::ssize(fields); }
  [[nodiscard]] Index used_width() const { return std::ssize(trimmed(fields)); }
  [[nodiscard]] Index numbers() const { return std::ranges::count_if(fields, is_number); }
  [[nodiscard]] Index words() const { return std::ranges::count_if(fields, is_word); }
};

/// The head, as one separator splits it.
struct Reading {
  static constexpr int kBestMerit = 4;

  char separator;
  std::vector<Record> records;  ///< Without blank ones.
  std::vector<std::reference_wrapper<const Record>>
      body;         ///< Those of the commonest width in the later half, where no title is.
  Index width = 0;  ///< Of the body.
  int merit = 0;

  Reading(std::span<const std::string> head, char candidate) : separator(candidate) {
    FieldSplitter splitter(separator, /*strict=*/false);
    records.reserve(head.size());
    Index first_line = 0;
    bool is_comment = false;
    for (Index number = 0; std::string_view line : head) {
      ++number;
      if (!splitter.is_open()) {
        first_line = number;
        is_comment = line.starts_with("# ");
        if (is_comment) line.remove_prefix(2);
      }
      splitter.split(line);
      if (splitter.is_open() || trimmed(splitter.fields()).empty()) continue;
      records.push_back(
          {{splitter.fields().begin(), splitter.fields().end()}, first_line, number, is_comment});
    }
    auto rows = records | std::views::filter(std::not_fn(&Record::is_comment));
    body.assign_range(rows | std::views::drop(std::ranges::distance(rows) / 2));
    std::map<Index, Index> counts;
    for (const Record& record : body) {
      if (++counts[record.width()] >= counts[width]) width = record.width();
    }
    std::erase_if(body, [&](const Record& record) { return record.width() != width; });
    // R quotes its header, and leaves out the field above its row names.
    if (width > 2 && head[0].starts_with('"') && records[0].words() == width - 1 &&
        records[0].width() == width - 1) {
      records[0].fields.insert(records[0].fields.begin(), "");
    }
    merit = judge();
  }

  // `body` points into `records`.
  Reading(Reading&&) = default;
  Reading& operator=(Reading&&) = default;

  [[nodiscard]] const Record& last() const { return body.back(); }

  template <class Test>
  [[nodiscard]] bool mostly(Test test) const {
    Index lead = 0;
    for (Index left = std::ssize(body); left > 0 && std::abs(lead) <= left;)
      lead += test(body[--left]) ? 1 : -1;
    return lead > 0;
  }

  /// The right separator makes columns, then numbers, and at best nothing else.
  [[nodiscard]] int judge() const {
    if (width < 2) return separator == ',' ? 1 : 0;
    if (!mostly([](const Record& record) { return std::ranges::any_of(record.fields, is_number); })) return 2;
    return mostly([](const Record& record) { return record.words() == 0; }) ? kBestMerit : 3;
  }

  /// Cutting at decimal commas makes some numbers too, but more words.
  [[nodiscard]] bool beats(const Reading& other) const {
    if (merit != other.merit || width < 2) return merit > other.merit;
    return last().numbers() > other.last().numbers() && last().words() < other.last().words();
  }
};

Reading best_reading(std::span<const std::string> head, const ReadOptions& options) {
  const auto occurs = [&](char c) {
    return std::ranges::any_of(head, [&](const std::string& line) { return line.contains(c); });
  };
  std::optional<Reading> best;
  for (const char separator : kSeparators) {
    if (best && best->merit == Reading::kBestMerit) break;
    const bool is_possible = separator == ',' ? options.decimal != Decimal::comma || occurs('"')
                                              : separator == ' ' || occurs(separator);
    if (!is_possible) continue;
    if (Reading other(head, separator); !best || other.beats(*best)) best = std::move(other);
  }
  return best && best->merit > 0 ? std::move(*best) : Reading(head, kSeparators[0]);
}

/// Above the first row that has numbers where the body has them.
std::span<const Record> preamble(const Reading& reading) {
  std::vector<Index> numeric;
  for (Index j = 0; j < reading.width; ++j) {
    if (reading.mostly([&](const Record& record) { return is_number(record.fields[j]); }))
      numeric.push_back(j);
  }
  const auto is_data = [&](const Record& record) {
    const auto has_number = [&](Index j) { return j < record.width() && is_number(record.fields[j]); };
    return !record.is_comment && record.width() == reading.width && !numeric.empty() &&
           2 * std::ranges::count_if(numeric, has_number) >= std::ssize(numeric);
  };
  return {reading.records.begin(), std::ranges::find_if(reading.records, is_data)};
}

/// A row of words in a table of words is data if one of them comes again in its column.
bool recurs(const Record& record, const Reading& reading) {
  return std::ranges::any_of(reading.records, [&](const Record& other) {
    for (Index j = 0; j < std::min(record.width(), other.width()) && other.first_line > record.first_line;
         ++j) {
      if (!record.fields[j].empty() && record.fields[j] == other.fields[j]) return true;
    }
    return false;
  });
}

/// As pandas heads an array: nothing for the index, and then 0, 1, 2 and so on.
bool numbers_its_columns(const Record& record) {
  for (Index j = 1; j < record.width(); ++j) {
    if (record.fields[j] != std::to_string(j - 1)) return false;
  }
  return record.width() > 2 && record.fields[0].empty();
}

/// The row of the preamble that names the most columns. One with a number is never taken for a header
/// unasked, since it could be a damaged row of data.
const Record* find_header(const Reading& reading, Index columns, const ReadOptions& options) {
  const auto fits = [&](const Record& record) {
    return record.width() >= columns && record.used_width() <= reading.width &&
           2 * (record.words() + record.numbers()) >= columns;
  };
  const auto is_known = [&](const Record& record) {
    return !options.known_names.empty() &&
           std::ranges::all_of(options.known_names, [&](const std::string& name) {
             return std::ranges::contains(record.fields, name);
           });
  };
  const auto first =
      std::ranges::find_if(reading.records, [&](const Record& r) { return !r.is_comment && fits(r); });
  if (first != reading.records.end() && (options.header || is_known(*first) || numbers_its_columns(*first)))
    return &*first;

  const std::span<const Record> above = preamble(reading);
  const bool has_numbers = above.size() < reading.records.size();
  const Record* best = nullptr;
  for (const Record& record : above) {
    if (!fits(record) || record.numbers() > 0) continue;
    if (!has_numbers && !record.is_comment) return recurs(record, reading) ? best : &record;
    const bool replaces_title =
        best != nullptr && record.words() == best->words() &&
        (best->is_comment || reading.separator == ' ' || record.first_line > best->last_line + 1);
    if (best == nullptr || record.words() > best->words() || replaces_title) best = &record;
  }
  // Words that only fill the columns of text belong to a row whose numbers are missing.
  return best != nullptr && has_numbers && best->words() <= reading.body[0].get().words() ? nullptr : best;
}

std::optional<Decimal> find_decimal(const Reading& reading, Index body_line, bool is_final) {
  const bool has_commas = std::ranges::any_of(reading.records, [](const Record& record) {
    return std::ranges::any_of(record.fields, [](const std::string& field) { return field.contains(','); });
  });
  std::map<Decimal, Index> certain;
  std::string doubt;
  for (const Record& record : reading.records) {
    for (const std::string& field : record.fields) {
      if (record.is_comment || record.first_line < body_line || !has_decimal_mark(field)) continue;
      if (const std::optional<Decimal> decimal = decimal_of(field, reading.separator)) {
        if (!has_commas) return decimal;
        ++certain[*decimal];
      } else if (doubt.empty()) {
        doubt = describe_doubt(field, record.first_line, &field - record.fields.data());
      }
    }
  }
  if (!certain.empty())
    return certain[Decimal::comma] > certain[Decimal::point] ? Decimal::comma : Decimal::point;
  if (doubt.empty() || !is_final) return std::nullopt;
  throw FileError(doubt);
}

}  // namespace

bool has_decimal_mark(std::string_view field) {
  return field.find_first_of(".,") != std::string_view::npos && is_number(field);
}

std::optional<Decimal> decimal_of(std::string_view number, char separator) {
  const Decimal decimal = number.contains('.') ? Decimal::point : Decimal::comma;
  const bool is_certain = !could_be_thousands(number) || (decimal == Decimal::point && separator != ';');
  return is_certain ? std::optional(decimal) : std::nullopt;
}

std::string describe_doubt(std::string_view number, Index line, Index column) {
  return fmt::format(
      "line {}, column {}: {} could have a decimal mark or a thousands separator; give --decimal point or "
      "comma",
      line, column + 1, number);
}

std::optional<Layout> find_layout(std::span<const std::string> head, bool is_final,
                                  const ReadOptions& options) {
  const Reading reading = best_reading(head, options);
  Layout layout{.separator = reading.separator};
  for (const Record& record : reading.records) {
    if (record.is_comment || record.width() != reading.width) continue;
    layout.columns = std::max(layout.columns, record.used_width());
  }
  if (!is_final && (layout.columns < 2 || reading.records.back().numbers() != layout.columns))
    return std::nullopt;

  if (const Record* header = reading.body.empty() ? nullptr : find_header(reading, layout.columns, options)) {
    layout.columns = std::max(layout.columns, header->used_width());
    for (Index j = 0; j < layout.columns; ++j) layout.names.push_back(valid_utf8(header->fields[j]));
    layout.title_lines = std::count_if(std::as_const(reading.records).data(), header,
                                       [](const Record& r) { return !r.is_comment; });
    layout.body_line = header->last_line + 1;
  }
  layout.decimal = options.decimal ? options.decimal : find_decimal(reading, layout.body_line, is_final);
  if (!is_final && !layout.decimal && std::ranges::any_of(reading.records.back().fields, has_decimal_mark))
    return std::nullopt;
  return layout;
}

}  // namespace greedy
