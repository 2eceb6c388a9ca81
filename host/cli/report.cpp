#include "cli/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "greedy/fit.hpp"

namespace greedy::cli {
namespace {

std::string dump(const Report& value) { return value.dump(-1, ' ', false, Report::error_handler_t::replace); }

std::string for_people(const Report& value) {
  if (value.is_string()) return value;
  return value.is_number_float() ? fmt::format("{:.6g}", value.get<double>()) : dump(value);
}

}  // namespace

void print(const Report& report, bool as_json, std::FILE* out) {
  if (as_json) return fmt::print(out, "{}\n", dump(report));
  for (const auto& [key, value] : report.items()) fmt::print(out, "{:<18}{}\n", key, for_people(value));
}

Report describe(const Model& model) {
  const ModelParameters& parameters = model.parameters();
  const Kernel& kernel = parameters.kernel;
  Report report{{"features", model.features()},
                {"centers", model.center_count()},
                {"kernel", name(kernel.family)},
                {"gamma", kernel.gamma.value_or(0)}};
  if (kernel.family == KernelFamily::polynomial) {
    report.update({{"degree", kernel.degree}, {"offset", kernel.offset}});
  }
  if (const TableSchema& schema = parameters.schema; !schema.target_positions.empty()) {
    std::vector<std::string> targets = schema.target_names;
    if (targets.empty()) {
      for (const Index position : schema.target_positions)
        targets.push_back(fmt::format("column {}", position + 1));
    }
    report["target"] = fmt::to_string(fmt::join(targets, ", "));
  }
  if (!parameters.metric.empty())
    report["metric_dimensions"] = std::ssize(parameters.metric) / model.features();
  report["standardized"] = std::ranges::any_of(parameters.scale, [](double scale) { return scale != 1; });
  return report;
}

double rmse(Context& context, const Model& model, View x, const std::vector<double>& y) {
  const std::vector<double> predictions = model.predict(context, x);
  long double sum = 0;  // Its range holds the square of any double.
  for (std::size_t i = 0; i < y.size(); ++i) {
    const long double error = predictions[i] - y[i];
    sum += error * error;
  }
  return static_cast<double>(std::sqrt(sum / static_cast<long double>(y.size())));
}

}  // namespace greedy::cli
