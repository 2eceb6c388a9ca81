// Results for people and for scripts, from one description.
#pragma once

#include <cstdio>
#include <nlohmann/json.hpp>
#include <vector>

#include "greedy/model.hpp"

namespace greedy::cli {

using Report = nlohmann::ordered_json;

/// Prints one JSON object, or one aligned line per entry.
void print(const Report& report, bool as_json, std::FILE* out = stdout);

/// The model's targets, kernel and size.
Report describe(const Model& model);

/// The root mean squared error of the model on x against y, which is row-major.
double rmse(Context& context, const Model& model, View x, std::span<const double> y);

/// That, under the key "<prefix>rmse". For a classifier it is of the probabilities, beside log loss and
/// accuracy.
Report describe_errors(Context& context, const Model& model, View x, std::span<const double> y,
                       const std::string& prefix);

}  // namespace greedy::cli
