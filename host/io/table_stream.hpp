#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "io/table_parser.hpp"

namespace greedy {

/// Reads a NumPy array or a comma-separated table, whichever the content is, in pieces as it arrives.
/// Everything throws `FileError`, with the file, the position and the cause.
class TableStream {
 public:
  /// "-" is standard input. `stop` is asked several times a second, and ends the stream early.
  explicit TableStream(const std::string& path, std::function<bool()> stop = [] { return false; });

  /// Waits for at least one more row, or returns nothing at the end. The rows before a bad one are returned
  /// first, and the call after that throws.
  std::optional<Table> next();

 private:
  /// Returns false at the end of the input.
  bool parse_more();

  std::string source_;
  std::function<bool()> stop_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<TableParser> parser_;
  std::string chunk_;
  std::string error_;
  bool ended_ = false;
};

/// All of a table, which has at least one row.
Table read_table(const std::string& path);

}  // namespace greedy
