#include "cli/fit_inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "greedy/error.hpp"
#include "table/encoder.hpp"
#include "table/suspects.hpp"

namespace greedy::cli {
namespace {

/// Completes a schema with the features of a model, encoded as it has them.
void adopt_features(const Model& model, const Table& table, TableSchema& schema) {
  const TableSchema& known = model.parameters().schema;
  schema.encodings = known.encodings;
  if (schema.encodings.empty()) schema.encodings.resize(model.features());
  const std::vector<Index> free = feature_positions(schema, table.columns);
  std::vector<Index> wanted = free;
  if (!known.feature_names.empty() && !table.names.empty()) {
    wanted = Encoder(model, {}).match(table).features;
  } else if (free.size() != schema.encodings.size()) {
    std::erase_if(wanted,
                  [&](Index column) { return std::ranges::contains(known.unused_positions, column); });
  }
  if (wanted.size() != schema.encodings.size() || !std::ranges::is_sorted(wanted) ||
      !std::ranges::includes(free, wanted)) {
    throw DataError(fmt::format("{} needs the model's features, in their order{}{}", table.source,
                                known.feature_names.empty() ? "" : ": ",
                                fmt::join(known.feature_names, ", ")));
  }
  std::ranges::set_difference(free, wanted, std::back_inserter(schema.unused_positions));
  for (std::size_t j = 0; j < wanted.size() && !table.names.empty(); ++j)
    schema.feature_names.push_back(table.names[wanted[j]]);
  if (known.encodings.empty()) choose_fills(table, schema);
}

}  // namespace

FitInputs::FitInputs(const FitFiles& files, const TableOptions& options, Loss loss, const Notify& notify) {
  if (files.centers_of) basis = load(*files.centers_of);
  const ReadOptions reading = basis ? options.reading_for(basis->parameters().schema) : options.reading;
  Table table = TableStream(files.data, reading, notify).read_all();
  report_possible_header(table, notify);
  schema = choose_targets(table, options.columns);
  schema.missing_markers = reading.missing_markers;
  drop_unlabeled(table, schema.target_positions, notify);
  choose_classes(table, loss == Loss::logistic, schema);
  basis ? adopt_features(*basis, table, schema) : choose_features(table, options.columns, schema, notify);

  Encoder encoder(schema, notify);
  training.y = encoder.targets(table);
  if (loss == Loss::squared) report_far_targets(table, schema.target_positions, training.y, notify);
  if (options.columns.weight) weights = number_column(table, locate_column(table, *options.columns.weight));
  training.x = encoder.take_features(table);

  const auto read = [&](const std::string& path) {
    return TableStream(path, options.reading_for(schema), notify).read_all();
  };
  const auto read_labeled = [&](const std::string& path) {
    table = read(path);
    drop_unlabeled(table, encoder.target_columns(table), notify);
    return Dataset{encoder.features(table), encoder.targets(table)};
  };
  if (files.test) test = read_labeled(*files.test);
  if (files.validation) validation = read_labeled(*files.validation);
  if (files.centers) centers = encoder.features(read(*files.centers));
}

}  // namespace greedy::cli
