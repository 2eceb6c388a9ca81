// Which columns of a table are a model's features and which its target.
#pragma once

#include <optional>
#include <string>

#include "greedy/model.hpp"
#include "io/table.hpp"

namespace greedy {

struct Dataset {
  Table x;
  std::optional<Table> y;
};

/// The schema of a training table. `target` is a name or a number counted from 1; by default the last column.
TableSchema describe_columns(const Table& table, const std::optional<std::string>& target);

/// Splits a table that may or may not have the target: by name if both it and the schema have a header, and
/// otherwise by position.
Dataset split_columns(const Table& table, const TableSchema& schema, Index features, Index outputs);

}  // namespace greedy
