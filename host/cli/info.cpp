#include <memory>

#include "cli/commands.hpp"
#include "cli/common_options.hpp"
#include "cli/report.hpp"
#include "greedy/greedy.hpp"

namespace greedy::cli {
namespace {

struct InfoArguments {
  std::optional<std::string> model;
  CommonOptions common;
};

Report describe_machine() {
  Report report{{"version", version()}};
  Report available = Report::array();
  for (const DeviceStatus& status : devices()) {
    report[name(status.device)] = status.description;
    if (status.available) available.push_back(name(status.device));
  }
  report["available"] = available;
  return report;
}

Report describe_fully(const Model& model) {
  const ModelParameters& parameters = model.parameters();
  Report report = describe(model);
  report.update({{"outputs", model.outputs()},
                 {"intercept", parameters.intercept},
                 {"lower", parameters.lower},
                 {"upper", parameters.upper},
                 {"feature_names", parameters.schema.feature_names},
                 {"target_names", parameters.schema.target_names}});
  for (std::size_t j = 0; const ColumnEncoding& encoding : parameters.schema.encodings) {
    const std::vector<std::string>& names = parameters.schema.feature_names;
    const std::string column = names.empty() ? "feature " + std::to_string(j + 1) : names[j];
    if (!encoding.levels.empty()) report["levels"][column] = encoding.levels;
    ++j;
  }
  return report;
}

}  // namespace

void add_info(CLI::App& app) {
  const auto arguments = std::make_shared<InfoArguments>();
  CLI::App& command = *app.add_subcommand("info", "Describe a model, or this machine's devices");
  command.add_option("MODEL", arguments->model, "A saved model");
  add_common_options(command, arguments->common);
  command.callback([arguments] {
    print(arguments->model ? describe_fully(load(*arguments->model)) : describe_machine(),
          arguments->common.json);
  });
}

}  // namespace greedy::cli
