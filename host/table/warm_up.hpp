#pragma once

#include <optional>

#include "table/recipe.hpp"

namespace greedy {

/// Decides a stream's schema from its first rows. Rows of plain numbers pass at once; from the first with
/// anything else, they wait until the warm-up is complete.
class SchemaWarmUp {
 public:
  SchemaWarmUp(ColumnChoices choices, Notify notify)
      : choices_(std::move(choices)), notify_(std::move(notify)) {}

  /// Returns the rows that may pass now.
  Table admit(const Table& rows);
  /// Returns those that are still waiting.
  Table flush();

  [[nodiscard]] bool is_complete() const;
  /// Once rows have passed, only its fill values change.
  [[nodiscard]] const TableSchema& schema() const { return schema_; }

 private:
  ColumnChoices choices_;
  Notify notify_;
  Table first_;
  Index passed_ = 0;
  TableSchema schema_;
};

}  // namespace greedy
