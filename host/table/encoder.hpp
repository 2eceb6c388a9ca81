#pragma once

#include <set>
#include <string>
#include <utility>

#include "greedy/model.hpp"
#include "table/columns.hpp"

namespace greedy {

/// Turns the cells of a table into a model's numbers, as its schema says. A word among numbers throws
/// `DataError`. Each kind of notice is given once for a file and a column.
class Encoder {
 public:
  /// For a schema that has encodings.
  Encoder(TableSchema schema, Notify notify);
  Encoder(const Model& model, Notify notify);

  [[nodiscard]] const TableSchema& schema() const { return schema_; }
  [[nodiscard]] Index feature_count() const { return features_; }
  [[nodiscard]] Index outputs() const { return outputs_; }
  [[nodiscard]] Columns match(const Table& table) const;
  /// Throws `DataError` if the table lacks one.
  [[nodiscard]] std::vector<Index> target_columns(const Table& table) const;

  [[nodiscard]] Numbers features(const Table& table);
  /// The same in the table's own memory, if they fit there. The table is then left without cells.
  [[nodiscard]] Numbers take_features(Table& table);
  /// With NaN where a target is missing.
  [[nodiscard]] Numbers targets(const Table& table) const;

 private:
  void encode(const Table& table, double* out, Index stride);
  void check_unknown_indices(const Table& table, const Columns& columns);
  void notify_once(const Table& table, Index column, const std::string& text);

  TableSchema schema_;
  Index features_ = 0;
  Index outputs_;
  Notify notify_;
  std::set<std::pair<std::string, Index>> notified_;
};

/// A column in which every cell must be a number.
Numbers number_column(const Table& table, Index column);

}  // namespace greedy
