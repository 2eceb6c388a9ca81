#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <memory>

#include "cli/commands.hpp"
#include "cli/common_options.hpp"
#include "cli/fit_inputs.hpp"
#include "cli/interrupt.hpp"
#include "cli/report.hpp"
#include "frontend/progress.hpp"
#include "greedy/greedy.hpp"

namespace greedy::cli {
namespace {

struct FitArguments {
  FitFiles files;
  std::optional<std::string> output;
  TableOptions tables;
  Method method{};
  frontend::KernelArguments kernel;
  Auto options;
  CommonOptions common;
};

FitResult run_fit(Context& context, const FitInputs& inputs, const FitArguments& arguments) {
  const InterruptGuard guard(/*impatient=*/true);
  frontend::ProgressDisplay display(arguments.common.quiet);
  Auto options = arguments.options;
  options.kernel = arguments.kernel.for_fit();
  options.seed = arguments.common.seed;
  options.progress = [&](const Progress& progress) {
    display.show(progress);
    return !InterruptGuard::interrupted();
  };
  if (inputs.centers) options.centers = inputs.centers->view();
  if (inputs.validation) options.validation = {inputs.validation->x.view(), inputs.validation->y.view()};
  if (inputs.weights) options.weights = inputs.weights->view();
  const View x = inputs.training.x.view();
  const View y = inputs.training.y.view();
  FitResult result = inputs.basis ? refit(context, *inputs.basis, x, y, frontend::for_refit(options))
                                  : fit(context, x, y, frontend::for_method(options, arguments.method));
  result.model = result.model.with_schema(inputs.schema);
  return result;
}

void fit_command(const FitArguments& arguments) {
  Context context(arguments.common.context);
  const FitFiles& files = arguments.files;
  if (arguments.output) {
    check_output_file(*arguments.output,
                      {files.data, files.test, files.validation, files.centers, files.centers_of});
  }
  const auto start = std::chrono::steady_clock::now();
  const FitInputs inputs(files, arguments.tables, arguments.options.loss, arguments.common.notifier());
  const std::chrono::duration<double> reading = std::chrono::steady_clock::now() - start;
  const auto [model, summary] = run_fit(context, inputs, arguments);

  if (summary.stop_reason == StopReason::cancelled) {
    if (!arguments.output) throw Error("interrupted");
    // An unfinished model must not replace a finished one.
    const std::string partial = *arguments.output + ".partial";
    save(model, partial);
    throw Error("interrupted; the model so far is in " + partial);
  }
  if (arguments.output) save(model, *arguments.output);
  if (!arguments.output) arguments.common.notice("The model was not saved; -o FILE saves it.");
  if (model.center_count() == 0) {
    arguments.common.notice(arguments.kernel.has_width()
                                ? "No center helped, so the model is a constant. Is the kernel's width right "
                                  "for the units of the data?"
                                : "No center helped, so the model is a constant.");
  }
  if (summary.train_max_error > arguments.options.max_error.value_or(HUGE_VAL)) {
    arguments.common.notice(
        fmt::format("--max-error was not met: a training row is off by {:.3g}.", summary.train_max_error));
  }

  Report report{{"method", name(summary.method)},        {"loss", name(arguments.options.loss)},
                {"device", name(summary.device)},        {"device_reason", summary.device_reason},
                {"storage", name(summary.storage)},      {"rows", inputs.training.x.rows()},
                {"held_out_rows", summary.held_out_rows}};
  report.update(describe(model));
  if (summary.ridge) report["ridge"] = *summary.ridge;
  if (!summary.huber_thresholds.empty()) report["huber_thresholds"] = summary.huber_thresholds;
  report.update({{"atoms_per_step", summary.atoms_per_step},
                 {"iterations", summary.iterations},
                 {"stop_reason", name(summary.stop_reason)},
                 {"read_seconds", reading.count()},
                 {"fit_seconds", summary.fit_seconds},
                 {"train_rmse", summary.train_rmse},
                 {"train_max_error", summary.train_max_error}});
  if (summary.train_log_loss) report["train_log_loss"] = *summary.train_log_loss;
  const auto add_errors = [&](const std::string& prefix, const std::optional<Dataset>& rows) {
    if (rows) report.update(describe_errors(context, model, rows->x.view(), rows->y.values, prefix));
  };
  add_errors("validation_", inputs.validation);
  add_errors("test_", inputs.test);
  print(report, arguments.common.json);
}

void add_file_options(CLI::App& command, FitArguments& arguments) {
  FitFiles& files = arguments.files;
  command.add_option("DATA", files.data, kDataHelp)->required();
  command.add_option("-o,--output", arguments.output, "Where to save the model")->type_name("MODEL");
  command.add_option("--test", files.test, "Report the error on these rows")->type_name("DATA");
  command.add_option("--validation", files.validation, "Validate on these rows, not on held-out ones")
      ->type_name("DATA");
  command.add_option("--centers", files.centers, "Candidate centers [the distinct training rows]")
      ->type_name("FILE");
  add_table_options(command, arguments.tables);
  command.add_option("--weight", arguments.tables.columns.weight, "The column of sample weights")
      ->type_name("COLUMN");
}

void add_model_options(CLI::App& command, FitArguments& arguments) {
  Auto& options = arguments.options;
  command.option_defaults()->group("Model");
  add_choice(command, "--method", arguments.method,
             {Method::automatic, Method::forward, Method::rpsgla, Method::rpgla, Method::osgla},
             "The algorithm");
  add_choice(command, "--loss", options.loss, {Loss::squared, Loss::huber, Loss::logistic},
             "huber resists wild targets; logistic classifies two labels");
  add_kernel_options(command, arguments.kernel, "chosen by auto, else gaussian");
  command.add_option("--relative-gamma", options.relative_gamma, "Multiply the chosen gamma by this");
  command.add_option("--ridge", options.ridge, "Weight of the squared norm; 0 for noise-free data [chosen]");
  command.add_flag("--no-intercept{false}", options.fit_intercept, "Fit no intercept");
  command.add_flag("--no-clip{false}", options.clip, "Do not truncate predictions");
  command.add_option("--clip-bound", options.clip_bound,
                     "Truncate this far from the intercept [as far as y goes]");

  command.option_defaults()->group("Search");
  command.add_option("--atoms-per-step", options.atoms_per_step,
                     "The paper's s [32; auto and forward vary it]");
  command
      .add_option("--weakness", options.weakness.values, "The paper's t, or a comma-separated sequence [1]")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--candidates", options.candidates, "Score only this many sampled rows per step");
  command.add_flag("--refit", options.refit, "End with the ridge solution on the chosen centers");
  command.add_option("--cutoff", options.cutoff,
                     "Drop singular values under this fraction of the largest [1e-6]");
  add_choice(command, "--storage", options.storage,
             {Storage::automatic, Storage::stored_double, Storage::stored_single, Storage::stored_half,
              Storage::recomputed},
             "How the kernel matrix is kept");
}

void add_stopping_options(CLI::App& command, Auto& options) {
  command.option_defaults()->group("Stopping");
  command.add_option("--max-iterations", options.max_iterations, "Run this many [up to 300, by validation]");
  command.add_option("--max-centers", options.max_centers,
                     "Stop at this many centers [auto and forward: 2048]");
  command.add_option("--tolerance", options.tolerance, "Stop at this relative residual");
  command.add_option("--max-error", options.max_error, "Stop when no training row is off by more");
  command.add_option("--paper-rule-from", options.paper_rule_from,
                     "Apply the paper's rule from this iteration on");
}

}  // namespace

void add_fit(CLI::App& app) {
  const auto arguments = std::make_shared<FitArguments>();
  CLI::App& command = *app.add_subcommand("fit", "Fit a model to a table");
  add_file_options(command, *arguments);
  add_model_options(command, *arguments);
  add_stopping_options(command, arguments->options);
  CLI::Option* centers_of = command
                                .add_option("--centers-of", arguments->files.centers_of,
                                            "Fit new targets on this model's kernel and centers")
                                ->type_name("MODEL")
                                ->group("Model");
  centers_of->excludes("--centers", "--categorical");
  for (CLI::Option* option : command.get_options([](CLI::Option* each) {
         return each->get_group() == "Model" || each->get_group() == "Search" ||
                each->get_group() == "Stopping";
       })) {
    constexpr std::array kUsedByRefit{"--centers-of", "--loss", "--ridge", "--no-intercept", "--no-clip"};
    if (!std::ranges::contains(kUsedByRefit, option->get_name())) centers_of->excludes(option);
  }
  add_common_options(command, arguments->common);
  command.callback([arguments] { fit_command(*arguments); });
}

}  // namespace greedy::cli
