#pragma once

#include <cstdio>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "table/table_parser.hpp"

namespace greedy {

/// Reads a delimited table, a LIBSVM file or a NumPy array, whichever the content is, in pieces as it
/// arrives. Everything throws `FileError`, with the file, the position and the cause.
class TableStream {
 public:
  /// "-" is standard input. `stop` is asked several times a second, and ends the stream early.
  TableStream(
      const std::string& path, ReadOptions options, Notify notify,
      std::function<bool()> stop = [] { return false; });

  /// Waits for at least one more row, or returns nothing at the end. The rows before a bad one are returned
  /// first, and the call after that throws.
  std::optional<Table> next();

  /// All of the table, which has at least one row.
  Table read_all();

 private:
  /// Until the input ends or fails or, unless `to_the_end`, has rows to give.
  void read(bool to_the_end);
  /// As `read` does, but with all threads within `known_size_`.
  ssize_t fill_chunk(int file);
  /// Returns false at the end of the input.
  bool parse_more();
  Table take();

  std::string source_;
  ReadOptions options_;
  Notify notify_;
  std::function<bool()> stop_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<TableParser> parser_;
  Bulk<char> chunk_;
  std::string error_;
  Index bytes_read_ = 0;
  Index known_size_ = 0;  ///< Of a large file that is read whole.
  bool ended_ = false;
};

}  // namespace greedy
