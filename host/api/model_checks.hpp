// Whether the parts of a model, from a caller or a file, fit together.
#pragma once

#include "greedy/model.hpp"

namespace greedy {

void check_schema(const TableSchema& schema, Index features, Index outputs);
void check_parameters(const ModelParameters& model);

}  // namespace greedy
