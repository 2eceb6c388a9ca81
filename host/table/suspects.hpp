// Notices about what is read as it stands, but may not be meant so.
#pragma once

#include "table/table.hpp"

namespace greedy {

/// A first row that counts the columns, or that has words, in a table without a header.
void report_possible_header(const Table& table, const Notify& notify);

/// A few targets far from all the rest. `y` holds the table's columns `targets`.
void report_far_targets(const Table& table, const std::vector<Index>& targets, const Numbers& y,
                        const Notify& notify);

}  // namespace greedy
