#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "greedy/view.hpp"
#include "table/bulk.hpp"

namespace greedy {

/// Tells the user, in one line, of a choice that was made for them.
using Notify = std::function<void(const std::string&)>;

enum class TableFormat { delimited, libsvm, npy };

/// A LIBSVM file's columns are named "label", and this followed by an index.
inline constexpr std::string_view kIndexPrefix = "index:";

/// The cells of a file, each a finite number, a word, or missing.
struct Table {
  struct Word {
    Index cell;
    std::string text;
  };

  std::string source{};  ///< The file's name, for messages.
  TableFormat format = TableFormat::delimited;
  std::vector<std::string> names{};  ///< Empty if there is no header.
  Index columns = 0;
  Bulk<double> values{};  ///< Row-major. NaN wherever there is no number.
  Bulk<Word> words{};     ///< In the order of their cells, whose NaNs hold their indices.
  Bulk<Index> lines{};    ///< Of each row, counted from 1.

  [[nodiscard]] Index rows() const { return std::ssize(lines); }
  [[nodiscard]] double value(Index row, Index column) const { return values[row * columns + column]; }
  /// Empty unless the cell holds a word.
  [[nodiscard]] std::string_view word(Index row, Index column) const;
  [[nodiscard]] std::span<const Word> words_in(Index first_row, Index count) const;
  /// The word, or the number in its shortest form. Empty if the cell is missing.
  [[nodiscard]] std::string text(Index row, Index column) const;

  /// For messages: "column 2 (name)", and "file: line 4, column 2 (name)".
  [[nodiscard]] std::string column_label(Index column) const;
  [[nodiscard]] std::string cell_label(Index row, Index column) const;
  [[nodiscard]] const char* row_noun() const { return format == TableFormat::npy ? "row" : "line"; }

  /// The same columns without rows.
  [[nodiscard]] Table header() const { return {source, format, names, columns}; }
  /// For a cell after that of the last word.
  void set_word(Index cell, std::string text);
  void append(const Table& other, Index first_row, Index count);
  /// Makes room to grow by this factor.
  void reserve(double growth);
  [[nodiscard]] Table slice(Index first_row, Index count) const;
  /// Makes the cells that hold one of the markers, as a number or a word, missing.
  void erase_markers(std::span<const std::string> markers);
};

/// A matrix of numbers that were taken from a table.
struct Numbers {
  Index columns = 0;
  Bulk<double> values{};  ///< Row-major.
  Index stride = columns;

  [[nodiscard]] Index rows() const { return std::ssize(values) / stride; }
  [[nodiscard]] View view() const { return {values.data(), rows(), columns, stride, 1}; }
};

/// Throws `MemoryError`, with the amount, if a dense table of this size would take over half of the RAM.
void check_dense_size(Index rows, double columns, const std::string& what);

}  // namespace greedy
