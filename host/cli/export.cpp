#include <fmt/format.h>

#include <memory>

#include "cli/commands.hpp"
#include "cli/common_options.hpp"
#include "cli/report.hpp"
#include "greedy/model.hpp"
#include "io/files.hpp"

namespace greedy::cli {
namespace {

struct ExportArguments {
  std::string model;
  std::optional<std::string> output;
  std::string prefix = "model";
  CommonOptions common;
};

void export_command(const ExportArguments& arguments) {
  if (arguments.output) check_output_file(*arguments.output, {arguments.model});
  const Model model = load(arguments.model);
  const std::string header = to_c_header(model, arguments.prefix);
  if (!arguments.output) return fmt::print("{}", header);
  replace_file(*arguments.output, header);
  if (!arguments.common.json) return;
  print({{"predict", arguments.prefix + "_predict"},
         {"jacobian", arguments.prefix + "_jacobian"},
         {"features", model.features()},
         {"outputs", model.outputs()}},
        /*as_json=*/true);
}

}  // namespace

void add_export(CLI::App& app) {
  const auto arguments = std::make_shared<ExportArguments>();
  CLI::App& command = *app.add_subcommand("export", "Write a model as a self-contained C header");
  command.add_option("MODEL", arguments->model, "A saved model or checkpoint")->required();
  command.add_option("-o,--output", arguments->output, "Where to write [standard output]")
      ->type_name("FILE.h");
  command.add_option("--prefix", arguments->prefix, "Of every name in the header")->capture_default_str();
  add_common_options(command, arguments->common);
  command.callback([arguments] {
    if (arguments->output == "-") arguments->output.reset();
    export_command(*arguments);
  });
}

}  // namespace greedy::cli
