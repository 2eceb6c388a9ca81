// Which columns of a table are a model's features and which its target.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "greedy/model.hpp"
#include "io/table.hpp"

namespace greedy {

struct Dataset {
  Table x;
  std::optional<Table> y;
};

/// The position of a column that is given by its name, or by its number counted from 1.
Index locate_column(const Table& table, const std::string& column);

/// The schema of a training table. The default target is the last column that is not `unused`.
TableSchema describe_columns(const Table& table, const std::vector<std::string>& targets,
                             const std::vector<Index>& unused = {});

/// Splits a table that may or may not have the target: by name if both it and the schema have a header, and
/// otherwise by position.
Dataset split_columns(const Table& table, const TableSchema& schema, Index features, Index outputs);

/// Predictions as CSV. Each number has the fewest digits that read back exactly. A classifier names the
/// `quantity` that it writes.
std::string prediction_header(const TableSchema& schema, Index outputs, const char* quantity = nullptr);
std::string prediction_lines(std::span<const double> predictions, Index outputs);

}  // namespace greedy
