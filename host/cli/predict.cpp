#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "cli/commands.hpp"
#include "cli/common_options.hpp"
#include "cli/report.hpp"
#include "cli/table_options.hpp"
#include "greedy/greedy.hpp"
#include "io/files.hpp"
#include "table/encoder.hpp"
#include "table/predictions.hpp"

namespace greedy::cli {
namespace {

struct PredictArguments {
  std::string model;
  std::string data;
  std::optional<std::string> output;
  bool probabilities = false;
  TableOptions tables;
  CommonOptions common;
};

std::string to_csv(const Model& model, const std::vector<double>& predictions, bool probabilities) {
  const char* what = model.parameters().labels.empty() ? nullptr : probabilities ? "probability" : "log_odds";
  return prediction_header(model.parameters().schema, model.outputs(), what) +
         prediction_lines(predictions, model.outputs());
}

void predict_command(const PredictArguments& arguments) {
  Context context(arguments.common.context);
  if (arguments.output) check_output_file(*arguments.output, {arguments.model, arguments.data});
  const Model model = load(arguments.model);
  if (arguments.probabilities && model.parameters().labels.empty()) {
    throw SettingError("--probabilities needs a model that was fitted with --loss logistic");
  }
  const Notify notify = arguments.common.notifier();
  const Numbers x = Encoder(model, notify)
                        .features(TableStream(arguments.data,
                                              arguments.tables.reading_for(model.parameters().schema), notify)
                                      .read_all());
  std::vector<double> predictions = model.predict(context, x.view());
  if (arguments.probabilities) std::ranges::transform(predictions, predictions.begin(), probability);

  if (arguments.output) replace_file(*arguments.output, to_csv(model, predictions, arguments.probabilities));
  if (arguments.common.json) {
    Report report{{"rows", x.rows()}};
    if (!arguments.output) report["predictions"] = predictions;
    print(report, /*as_json=*/true);
  } else if (!arguments.output) {
    fmt::print("{}", to_csv(model, predictions, arguments.probabilities));
  }
}

}  // namespace

void add_predict(CLI::App& app) {
  const auto arguments = std::make_shared<PredictArguments>();
  CLI::App& command = *app.add_subcommand("predict", "Write a model's predictions for a table, as CSV");
  command.add_option("MODEL", arguments->model, "A saved model or checkpoint")->required();
  command.add_option("DATA", arguments->data, kDataHelp)->required();
  command.add_option("-o,--output", arguments->output, "Where to write [standard output]")->type_name("FILE");
  command.add_flag("--probabilities", arguments->probabilities,
                   "Of a classifier's greater label [its log odds]");
  add_reading_options(command, arguments->tables.reading);
  add_common_options(command, arguments->common);
  command.callback([arguments] {
    if (arguments->output == "-") arguments->output.reset();
    predict_command(*arguments);
  });
}

}  // namespace greedy::cli
