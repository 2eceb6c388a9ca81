#pragma once

#include <memory>
#include <string_view>

#include "io/table.hpp"

namespace greedy {

/// Turns a file's bytes into rows as they arrive. It throws `FileError` with the position and the cause, but
/// not the file's name, and the table then holds every row before the bad one.
class TableParser {
 public:
  TableParser() = default;
  TableParser(const TableParser&) = delete;
  TableParser& operator=(const TableParser&) = delete;
  virtual ~TableParser() = default;

  /// The bytes may be cut anywhere.
  virtual void feed(std::string_view bytes) = 0;
  virtual void finish() = 0;

  /// The reader may take away the values between calls.
  Table table;
};

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

std::unique_ptr<TableParser> make_csv_parser();
std::unique_ptr<TableParser> make_npy_parser();

}  // namespace greedy
