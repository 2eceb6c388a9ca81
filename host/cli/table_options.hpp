#pragma once

#include <CLI/CLI.hpp>

#include "cli/common_options.hpp"
#include "table/recipe.hpp"
#include "table/table_stream.hpp"

namespace greedy::cli {

struct TableOptions {
  ReadOptions reading;
  ColumnChoices columns;

  /// For a table that goes with a fitted schema.
  [[nodiscard]] ReadOptions reading_for(const TableSchema& schema) const;
};

/// How to read the cells.
void add_reading_options(CLI::App& command, ReadOptions& options);
/// Those, and what to make of the columns.
void add_table_options(CLI::App& command, TableOptions& options);

inline constexpr const char* kDataHelp =
    "A delimited table, a LIBSVM file or a .npy array; - is standard input";

}  // namespace greedy::cli
