#include "io/table.hpp"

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

}  // namespace greedy
