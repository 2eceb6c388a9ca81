#pragma once

#include "table/table_parser.hpp"

namespace greedy {

/// How a delimited table was saved.
struct Layout {
  char separator = ',';
  std::optional<Decimal> decimal{};  ///< Unset while no number has shown it.
  Index columns = 0;                 ///< Without empty ones at the end.
  std::vector<std::string> names{};
  Index title_lines = 0;  ///< Above the header, besides comments.
  Index body_line = 1;    ///< The first line after the header.
};

/// From a file's first lines. Unless they are all that it will get, it answers only once they end in a row of
/// numbers.
std::optional<Layout> find_layout(std::span<const std::string> head, bool is_final,
                                  const ReadOptions& options);

/// Whether it is a number with a point or a comma.
bool has_decimal_mark(std::string_view field);
/// For such a number. Nothing if the mark could also separate thousands.
std::optional<Decimal> decimal_of(std::string_view number, char separator);
std::string describe_doubt(std::string_view number, Index line, Index column);

}  // namespace greedy
