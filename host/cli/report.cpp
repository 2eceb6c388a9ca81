#include "cli/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "greedy/error.hpp"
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
  if (!parameters.labels.empty()) report["labels"] = parameters.labels;
  if (!parameters.schema.classes.empty()) report["labels"] = parameters.schema.classes;
  if (!parameters.metric.empty())
    report["metric_dimensions"] = std::ssize(parameters.metric) / model.features();
  report["standardized"] = std::ranges::any_of(parameters.scale, [](double scale) { return scale != 1; });
  return report;
}

double rmse(Context& context, const Model& model, View x, std::span<const double> y) {
  const std::vector<double> predictions = model.predict(context, x);
  long double sum = 0;  // Its range holds the square of any double.
  for (std::size_t i = 0; i < y.size(); ++i) {
    const long double error = predictions[i] - y[i];
    sum += error * error;
  }
  return static_cast<double>(std::sqrt(sum / static_cast<long double>(y.size())));
}

Report describe_errors(Context& context, const Model& model, View x, std::span<const double> y,
                       const std::string& prefix) {
  const std::vector<double>& labels = model.parameters().labels;
  if (labels.empty()) return {{prefix + "rmse", rmse(context, model, x, y)}};
  const std::vector<double> log_odds = model.predict(context, x);
  double squares = 0;
  double log_loss = 0;
  double right = 0;
  for (std::size_t i = 0; i < y.size(); ++i) {
    const double* pair = &labels[2 * i % labels.size()];
    const double label = (y[i] - pair[0]) / (pair[1] - pair[0]);
    if (std::abs(label * (1 - label)) > 1e-9) {
      throw DataError(fmt::format("the label {} is neither {} nor {}", y[i], pair[0], pair[1]));
    }
    const double margin = label > 0.5 ? log_odds[i] : -log_odds[i];
    squares += std::pow(probability(-margin), 2);
    log_loss += std::log1p(std::exp(-std::abs(margin))) - std::min(margin, 0.0);
    right += (log_odds[i] > 0) == (label > 0.5) ? 1 : 0;
  }
  const auto count = static_cast<double>(y.size());
  return {{prefix + "rmse", std::sqrt(squares / count)},
          {prefix + "log_loss", log_loss / count},
          {prefix + "accuracy", right / count}};
}

}  // namespace greedy::cli
