#include "cli/table_options.hpp"

#include <algorithm>

namespace greedy::cli {
namespace {

void add_repeatable(CLI::App& command, const char* flag, std::vector<std::string>& values, const char* type,
                    const char* help) {
  // As a function, since CLI11 would read a vector's value in brackets, such as [m], as a list.
  command
      .add_option_function<std::string>(
          flag, [&values](const std::string& value) { values.push_back(value); }, help)
      ->trigger_on_parse()
      ->type_name(type);
}

}  // namespace

ReadOptions TableOptions::reading_for(const TableSchema& schema) const {
  ReadOptions options = reading;
  options.known_names = schema.feature_names;
  for (const std::string& marker : schema.missing_markers) {
    if (!std::ranges::contains(options.missing_markers, marker)) options.missing_markers.push_back(marker);
  }
  return options;
}

void add_reading_options(CLI::App& command, ReadOptions& options) {
  command.option_defaults()->group("Tables");
  add_repeatable(command, "--missing", options.missing_markers, "VALUE",
                 "Another marker of a missing value; may be repeated");
  add_choice(command, "--decimal", options.decimal, {Decimal::point, Decimal::comma},
             "The decimal mark [as the file shows]");
  command.add_flag("--header", options.header, "The first full row is a header, even if it holds numbers");
}

void add_table_options(CLI::App& command, TableOptions& options) {
  command.option_defaults()->group("Tables");
  ColumnChoices& columns = options.columns;
  add_repeatable(command, "--target", columns.targets, "COLUMN",
                 "A name, or a number counted from 1; may be repeated [the last column]");
  add_repeatable(command, "--ignore", columns.ignored, "COLUMN", "Leave it out; may be repeated");
  add_repeatable(command, "--categorical", columns.categorical, "COLUMN",
                 "One-hot encode it; may be repeated");
  add_reading_options(command, options.reading);
}

}  // namespace greedy::cli
