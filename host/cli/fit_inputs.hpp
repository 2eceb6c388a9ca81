#pragma once

#include <optional>
#include <string>

#include "cli/table_options.hpp"

namespace greedy::cli {

struct FitFiles {
  std::string data;
  std::optional<std::string> test;
  std::optional<std::string> validation;
  std::optional<std::string> centers;
  std::optional<std::string> centers_of;
};

struct Dataset {
  Numbers x;
  Numbers y;
};

/// Every file of a fit, read before it starts so that a bad one costs no time.
struct FitInputs {
  TableSchema schema;
  Dataset training;
  std::optional<Dataset> test;
  std::optional<Dataset> validation;
  std::optional<Numbers> centers;
  std::optional<Numbers> weights;
  std::optional<Model> basis;

  FitInputs(const FitFiles& files, const TableOptions& options, Loss loss, const Notify& notify);
};

}  // namespace greedy::cli
