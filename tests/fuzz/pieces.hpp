#pragma once

#include <cstring>
#include <stdexcept>

#include "greedy/error.hpp"
#include "table/table_parser.hpp"

namespace greedy::test {

/// Parses `bytes` whole and in small pieces, and throws `std::logic_error` unless both give one table or both
/// fail.
template <class MakeParser>
std::optional<Table> parse_both_ways(std::string_view bytes, MakeParser make_parser) {
  const auto parse = [&](std::size_t piece) -> std::optional<Table> {
    try {
      const std::unique_ptr<TableParser> parser = make_parser();
      for (std::size_t first = 0; first < bytes.size(); first += piece)
        parser->feed(bytes.substr(first, piece));
      parser->finish();
      return parser->take();
    } catch (const Error&) {
      return std::nullopt;
    }
  };
  const auto cells = [](const Table& table) {
    return std::string_view(reinterpret_cast<const char*>(table.values.data()),
                            table.values.size() * sizeof(double));
  };
  std::optional<Table> whole = parse(bytes.size());
  const std::optional<Table> cut = parse(1 + bytes.size() % 13);
  if (whole && cut ? cells(*whole) != cells(*cut) || whole->lines != cut->lines : whole || cut) {
    throw std::logic_error("the table depends on how its bytes are cut");
  }
  if (whole && std::ssize(whole->values) != whole->rows() * whole->columns)
    throw std::logic_error("a row is incomplete");
  return whole;
}

}  // namespace greedy::test
