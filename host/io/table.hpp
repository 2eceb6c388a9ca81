#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "greedy/view.hpp"

namespace greedy {

/// A rectangle of finite numbers.
struct Table {
  std::string source{};              ///< The file's name, for messages.
  std::vector<std::string> names{};  ///< Empty if there is no header.
  Index columns = 0;
  std::vector<double> values{};  ///< Row-major.

  [[nodiscard]] Index rows() const { return std::ssize(values) / columns; }
  [[nodiscard]] View view() const { return row_major(values.data(), rows(), columns); }
  /// Whether the first row is 0, 1, 2, ...: the header that pandas gives to unnamed columns.
  [[nodiscard]] bool starts_with_column_numbers() const;
  /// The given columns, in that order.
  [[nodiscard]] Table select(const std::vector<Index>& positions) const;
};

/// One field of a CSV file, quoted if it has to be.
std::string csv_field(std::string_view text);

}  // namespace greedy
