// Deciding what each column of a training table is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "greedy/model.hpp"
#include "table/table.hpp"

namespace greedy {

/// Each column is given by its name, or by its number counted from 1.
struct ColumnChoices {
  std::vector<std::string> targets{};
  std::vector<std::string> ignored{};
  std::vector<std::string> categorical{};
  std::optional<std::string> weight{};
};

/// A schema with only the targets and the unused columns. The default target is the last column in use, or a
/// LIBSVM file's label.
TableSchema choose_targets(const Table& table, const ColumnChoices& choices);

/// Throws `DataError` if a target holds text, unless it is the one target of a classifier and has two values.
void choose_classes(const Table& table, bool classifies, TableSchema& schema);

/// Completes such a schema: each other column is numbers, is one-hot encoded, or is left out.
void choose_features(const Table& table, const ColumnChoices& choices, TableSchema& schema,
                     const Notify& notify);

/// Sets the fill values to the medians of `table`, which has the schema's own columns.
void choose_fills(const Table& table, TableSchema& schema);

}  // namespace greedy
