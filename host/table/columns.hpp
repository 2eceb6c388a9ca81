// Finding a model's columns in a table.
#pragma once

#include <string>
#include <vector>

#include "greedy/model.hpp"
#include "table/table.hpp"

namespace greedy {

/// The position of a feature that a LIBSVM file never mentions, and which is therefore zero.
inline constexpr Index kZeroColumn = -1;

struct Columns {
  std::vector<Index> features;  ///< One for each of the schema's feature columns.
  std::vector<Index> targets;   ///< Empty if the table lacks one.
};

/// The position of a column that is given by its name, or by its number counted from 1.
Index locate_column(const Table& table, const std::string& column);

/// The positions up to `columns` that are neither targets nor unused.
std::vector<Index> feature_positions(const TableSchema& schema, Index columns);

/// By name if both the table and the schema have a header, and otherwise by position.
Columns match_columns(const Table& table, const TableSchema& schema, Index feature_columns, Index outputs);

/// Leaves out the rows that lack a target, and throws `DataError` if that is all of them.
void drop_unlabeled(Table& table, const std::vector<Index>& targets, const Notify& notify);

}  // namespace greedy
