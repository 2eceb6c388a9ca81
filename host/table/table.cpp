#include "table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "backend/host_backend.hpp"
#include "greedy/error.hpp"
#include "table/cells.hpp"

namespace greedy {

std::string_view Table::word(Index row, Index column) const {
  const Index cell = row * columns + column;
  const auto found = std::ranges::lower_bound(words, cell, {}, &Word::cell);
  return found != words.end() && found->cell == cell ? found->text : std::string_view();
}

std::string Table::text(Index row, Index column) const {
  const double number = value(row, column) + 0.0;  // Without the sign of a zero.
  return std::isnan(number) ? std::string(word(row, column)) : fmt::format("{}", number);
}

std::string Table::column_label(Index column) const {
  const std::string number = fmt::format("column {}", column + 1);
  if (names.empty() || names[column] == number) return number;
  const std::string quoted = in_quotes(names[column]);
  return fmt::format("{} ({})", number, quoted.substr(1, quoted.size() - 2));
}

std::string Table::cell_label(Index row, Index column) const {
  return fmt::format("{}: {} {}, {}", source, row_noun(), lines[row], column_label(column));
}

void Table::append(const Table& other, Index first_row, Index count) {
  const Index begin = first_row * columns;
  const Index end = begin + count * columns;
  for (auto each = std::ranges::lower_bound(other.words, begin, {}, &Word::cell);
       each != other.words.end() && each->cell < end; ++each) {
    words.push_back({each->cell - begin + std::ssize(values), each->text});
  }
  values.insert(values.end(), other.values.begin() + begin, other.values.begin() + end);
  lines.insert(lines.end(), other.lines.begin() + first_row, other.lines.begin() + first_row + count);
}

Table Table::slice(Index first_row, Index count) const {
  Table part = header();
  part.append(*this, first_row, count);
  return part;
}

void Table::erase_markers(std::span<const std::string> markers) {
  for (const std::string& marker : markers) {
    if (const std::optional<double> number = parse_number(marker)) std::ranges::replace(values, *number, NAN);
    std::erase_if(words, [&](const Word& each) { return each.text == marker; });
  }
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
