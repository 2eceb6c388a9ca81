// Predictions as CSV.
#pragma once

#include <span>
#include <string>

#include "greedy/model.hpp"

namespace greedy {

/// A classifier names the `quantity` that it writes.
std::string prediction_header(const TableSchema& schema, Index outputs, const char* quantity = nullptr);

/// Each number has the fewest digits that read back exactly.
std::string prediction_lines(std::span<const double> predictions, Index outputs);

}  // namespace greedy
