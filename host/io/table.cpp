#include "io/table.hpp"

#include "greedy/error.hpp"
#include "io/files.hpp"

namespace greedy {

bool Table::starts_with_column_numbers() const {
  for (Index j = 0; j < columns; ++j) {
    if (values[j] != static_cast<double>(j)) return false;
  }
  return names.empty();
}

Table Table::select(const std::vector<Index>& positions) const {
  Table selected{.source = source, .columns = std::ssize(positions)};
  if (!names.empty()) {
    for (const Index position : positions) selected.names.push_back(names[position]);
  }
  selected.values.reserve(rows() * selected.columns);
  for (Index start = 0; start < std::ssize(values); start += columns) {
    for (const Index position : positions) selected.values.push_back(values[start + position]);
  }
  return selected;
}

Table read_table(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  try {
    Table table = is_npy(bytes) || path.extension() == ".npy" ? parse_npy(bytes) : parse_csv(bytes);
    if (table.values.empty()) throw FileError("it has no rows of data");
    table.source = path.string();
    return table;
  } catch (const FileError& error) {
    throw FileError(path.string() + ": " + error.what());
  }
}

}  // namespace greedy
