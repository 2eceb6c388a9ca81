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

}  // namespace greedy
