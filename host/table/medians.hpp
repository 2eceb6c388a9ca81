#pragma once

#include "table/table.hpp"

namespace greedy {

/// Of the numbers in each column; 0 for a column that has none.
std::vector<double> column_medians(const Table& table);

}  // namespace greedy
