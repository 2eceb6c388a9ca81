#include "table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "backend/host_backend.hpp"
#include "greedy/error.hpp"
#include "table/cells.hpp"

namespace greedy {
namespace {

constexpr std::uint64_t kFirstWord = 0x7FF8'0000'0000'0001;  ///< The quiet NaN with a payload of 1.

double word_cell(std::size_t index) { return std::bit_cast<double>(kFirstWord + index); }

}  // namespace

void Table::reserve(double growth) {
  const auto grow = [&](auto& items) {
    items.reserve(static_cast<std::size_t>(growth * static_cast<double>(items.size())));
  };
  grow(values);
  grow(words);
  grow(lines);
}

std::string_view Table::word(Index row, Index column) const {
  const double cell = value(row, column);
  const std::uint64_t index = std::bit_cast<std::uint64_t>(cell) - kFirstWord;
  return index < words.size() && words[index].cell == row * columns + column ? words[index].text
                                                                             : std::string_view();
}

std::span<const Table::Word> Table::words_in(Index first_row, Index count) const {
  const auto from = [&](Index row) {
    return std::ranges::lower_bound(words, row * columns, {}, &Word::cell);
  };
  return {from(first_row), from(first_row + count)};
}

std::string Table::text(Index row, Index column) const {
  return std::isnan(value(row, column)) ? std::string(word(row, column)) : number_text(value(row, column));
}

std::string Table::column_label(Index column) const {
  std::string number = fmt::format("column {}", column + 1);
  if (names.empty() || names[column] == number) return number;
  const std::string quoted = in_quotes(names[column]);
  return fmt::format("{} ({})", number, quoted.substr(1, quoted.size() - 2));
}

std::string Table::cell_label(Index row, Index column) const {
  return fmt::format("{}: {} {}, {}", source, row_noun(), lines[row], column_label(column));
}

void Table::set_word(Index cell, std::string text) {
  values[cell] = word_cell(words.size());
  words.push_back({cell, std::move(text)});
}

void Table::append(const Table& other, Index first_row, Index count) {
  const Index begin = first_row * columns;
  const Index end = begin + count * columns;
  const Index shift = std::ssize(values) - begin;
  values.resize(end + shift);
  std::copy(other.values.begin() + begin, other.values.begin() + end, values.begin() + begin + shift);
  for (const Word& each : other.words_in(first_row, count)) set_word(each.cell + shift, each.text);
  // Last, since the lines say how many rows are whole.
  lines.insert(lines.end(), other.lines.begin() + first_row, other.lines.begin() + first_row + count);
}

Table Table::slice(Index first_row, Index count) const {
  Table part = header();
  part.append(*this, first_row, count);
  return part;
}

void Table::erase_markers(std::span<const std::string> markers) {
  for (const std::string& marker : markers) {
    std::optional<double> number = parse_number(marker);
    if (!number) number = parse_number(marker, Decimal::comma);
    if (number) std::ranges::replace(values, *number, NAN);
    std::erase_if(words, [&](const Word& each) { return each.text == marker; });
  }
  for (std::size_t i = 0; i < words.size() && !markers.empty(); ++i) values[words[i].cell] = word_cell(i);
}

void check_dense_size(Index rows, double columns, const std::string& what) {
  constexpr double kBytesPerColumn = 200;  // Its name and its encoding.
  const double bytes = columns * (static_cast<double>(rows) * sizeof(double) + kBytesPerColumn);
  static const auto limit = static_cast<double>(default_host_budget());
  if (bytes <= limit) return;
  throw MemoryError(
      fmt::format("{}: a dense table of {} x {:.0f} needs {}, but the limit is {}, half of the memory", what,
                  rows, columns, describe_bytes(bytes), describe_bytes(limit)));
}

}  // namespace greedy
