#include <fmt/format.h>

#include <chrono>
#include <csignal>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "cli/commands.hpp"
#include "cli/common_options.hpp"
#include "cli/interrupt.hpp"
#include "cli/report.hpp"
#include "cli/resume.hpp"
#include "cli/table_options.hpp"
#include "frontend/progress.hpp"
#include "greedy/greedy.hpp"
#include "io/files.hpp"
#include "table/encoder.hpp"
#include "table/predictions.hpp"
#include "table/warm_up.hpp"

namespace greedy::cli {
namespace {

using Clock = std::chrono::steady_clock;

/// Under this mean |phi|^2, the rows are far from every landmark.
constexpr double kCollapsedCoverage = 0.05;

struct StreamArguments {
  std::string data;
  std::optional<std::string> output;
  std::optional<std::string> resume;
  std::optional<std::string> predictions;
  std::optional<std::string> landmarks;
  TableOptions tables;
  OnlineMethod method{};
  frontend::KernelArguments kernel;
  std::string drift = "auto";
  Ftl options;
  bool sets_learner = false;
  CommonOptions common;
};

/// Up to the first bad one.
Index count_rows(const StreamArguments& arguments) {
  Index rows = 0;
  try {
    TableStream stream(arguments.data, arguments.tables.reading, [](const std::string&) {});
    while (const std::optional<Table> table = stream.next()) rows += table->rows();
  } catch (const FileError&) {
    return std::max<Index>(rows, 1);
  }
  return rows;
}

OnlineRegressor create_learner(Context& context, const StreamArguments& arguments, Encoder& encoder) {
  Ftl options = arguments.options;
  options.kernel = arguments.kernel.for_stream();
  options.outputs = encoder.outputs();
  options.seed = arguments.common.seed;
  if (arguments.drift != "auto") options.drift = std::strtod(arguments.drift.c_str(), nullptr);
  if (options.published && !options.step && !options.expected_rows &&
      std::filesystem::is_regular_file(arguments.data)) {
    options.expected_rows = count_rows(arguments);
  }
  Numbers landmarks;
  if (arguments.landmarks) {
    const ReadOptions reading = arguments.tables.reading_for(encoder.schema());
    landmarks =
        encoder.features(TableStream(*arguments.landmarks, reading, arguments.common.notifier()).read_all());
    options.landmarks = landmarks.view();
  }
  return {context, encoder.feature_count(), frontend::for_method(options, arguments.method)};
}

class StreamRun {
 public:
  explicit StreamRun(const StreamArguments& arguments)
      : arguments_(arguments), context_(arguments.common.context), display_(arguments.common.quiet) {
    if (!arguments.resume) {
      warm_up_.emplace(arguments.tables.columns, notify_);
      return;
    }
    learner_ = resume(context_, *arguments.resume);
    encoder_.emplace(learner_->snapshot(), notify_);
    if (arguments.sets_learner) check_same_settings(*learner_, learner_as_asked());
  }

  /// Whatever ends the stream, what was learned until then is saved.
  void run() {
    std::exception_ptr failure;
    try {
      read();
    } catch (const Error&) {
      failure = std::current_exception();
    }
    display_.clear();
    if (rows_ > 0 && arguments_.output) {
      save(*learner_, *arguments_.output);
      if (failure || InterruptGuard::interrupted()) {
        arguments_.common.notice(
            fmt::format("The first {} rows were learned, and saved in {}.", rows_, *arguments_.output));
      }
    }
    if (failure) std::rethrow_exception(failure);
    if (rows_ == 0 && InterruptGuard::interrupted()) throw Error("interrupted before the first row");
    if (rows_ == 0) throw FileError(arguments_.data + ": it has no rows of data with a target");
    if (unlabeled_ > 0)
      notify_(fmt::format("Rows without a target were predicted but not learned: {}.", unlabeled_));
    report();
  }

 private:
  OnlineRegressor learner_as_asked() {
    StreamArguments asked = arguments_;
    // T was the length of the first file, not of this one.
    if (asked.options.published && !asked.options.step && !asked.options.expected_rows) {
      asked.options.step = learner_->state()["settings.step"][0];
    }
    return create_learner(context_, asked, *encoder_);
  }

  void read() {
    const ReadOptions reading = arguments_.tables.reading_for(encoder_ ? encoder_->schema() : TableSchema{});
    TableStream stream(arguments_.data, reading, notify_, InterruptGuard::interrupted);
    try {
      for (bool first = true; const std::optional<Table> table = stream.next(); first = false) {
        if (first && arguments_.resume) check_same_columns(*encoder_, arguments_.tables.columns, *table);
        warm_up_ ? learn_early(warm_up_->admit(*table)) : learn(*table);
      }
    } catch (const FileError&) {
      if (warm_up_) learn_early(warm_up_->flush());
      throw;
    }
    if (warm_up_) learn_early(warm_up_->flush());
  }

  /// Rows of the warm-up, during which the schema's fill values still change.
  void learn_early(const Table& table) {
    if (table.rows() == 0) return;
    TableSchema schema = warm_up_->schema();
    schema.missing_markers = arguments_.tables.reading.missing_markers;
    encoder_.emplace(std::move(schema), notify_);
    if (warm_up_->is_complete()) warm_up_.reset();
    if (!learner_) {
      const Clock::time_point start = Clock::now();
      learner_ = create_learner(context_, arguments_, *encoder_);
      learning_ += Clock::now() - start;
    }
    learner_->set_schema(encoder_->schema());
    learn(table);
  }

  void learn(const Table& table) {
    if (rows_ == 0)
      watches_coverage_ = learner_->snapshot().parameters().kernel.family != KernelFamily::polynomial;
    // Short pieces keep Ctrl-C prompt, though rows that have waited for the warm-up are learned whatever
    // comes. A piece with a bad row is refused whole, and then taken row by row.
    Index piece = 1024;
    for (Index first = 0; first < table.rows() && (first == 0 || !InterruptGuard::interrupted());) {
      const Index before = rows_ + unlabeled_;
      try {
        learn_piece(table.slice(first, std::min(piece, table.rows() - first)));
      } catch (const DataError&) {
        if (std::exchange(piece, 1) == 1) throw;
      }
      first += rows_ + unlabeled_ - before;
    }
    display_.show(std::chrono::duration<double>(Clock::now() - started_).count(),
                  [&] { return fmt::format("{} rows  mean loss {:.4g}", rows_, mean_loss()); });
  }

  void learn_piece(const Table& table) {
    const Numbers x = encoder_->features(table);
    const Numbers y = encoder_->targets(table);
    for (Index first = 0; first < table.rows();) try {
        const auto missing = std::find_if(y.values.begin() + first * y.columns, y.values.end(),
                                          [](double value) { return std::isnan(value); });
        const Index labeled = (missing - y.values.begin()) / y.columns - first;
        labeled > 0 ? learn(x.view().row_range(first, labeled), y.view().row_range(first, labeled))
                    : predict(x.view().row_range(first, 1));
        first += std::max<Index>(labeled, 1);
      } catch (const DataError& error) {
        const std::string_view cause = error.what();
        throw DataError(fmt::format("{}: {} {}: {}", table.source, table.row_noun(), table.lines[first],
                                    cause.substr(0, cause.find(", at row"))));
      }
  }

  void predict(View x) {
    predictions_.resize(learner_->outputs());
    learner_->predict(x, MutableView(predictions_).transposed());
    ++unlabeled_;
    if (arguments_.predictions) write_predictions();
  }

  void learn(View x, View y) {
    predictions_.resize(y.rows * y.columns);
    const Clock::time_point start = Clock::now();
    learner_->predict_then_learn(x, y, row_major(predictions_.data(), y.rows, y.columns));
    learning_ += Clock::now() - start;

    const auto* targets = static_cast<const double*>(y.data);
    for (std::size_t i = 0; i < predictions_.size(); ++i) loss_ += std::pow(predictions_[i] - targets[i], 2);
    rows_ += y.rows;
    if (arguments_.predictions) write_predictions();
    if (watches_coverage_ && learner_->coverage() < kCollapsedCoverage) {
      watches_coverage_ = false;
      display_.clear();
      arguments_.common.notice(fmt::format(
          "By row {} the stream is far from all of its landmarks, so its features tell the learner little. "
          "Consider a smaller --gamma, --landmarks or --feature-map fourier.",
          rows_));
    }
  }

  void write_predictions() {
    std::string text = prediction_lines(predictions_, learner_->outputs());
    if (out_ == nullptr) {
      const std::string& path = *arguments_.predictions;
      const bool standard = path == "-" || is_standard_output(path);
      if (!standard) file_.open(path);
      out_ = standard ? &std::cout : &file_;
      text.insert(0, prediction_header(encoder_->schema(), learner_->outputs()));
    }
    if (!(*out_ << text << std::flush)) {
      throw FileError("cannot write the predictions to " + *arguments_.predictions);
    }
  }

  [[nodiscard]] double mean_loss() const { return loss_ / static_cast<double>(rows_ * learner_->outputs()); }

  void report() const {
    Report report{{"method", name(learner_->method())},
                  {"device", name(learner_->device())},
                  {"rows", rows_},
                  {"total_rows", learner_->rows_seen()}};
    report.update(describe(learner_->snapshot()));
    report.update({{"mean_loss", mean_loss()}, {"learn_seconds", learning_.count()}});
    print(report, arguments_.common.json, out_ == &std::cout ? stderr : stdout);
  }

  const StreamArguments& arguments_;
  Context context_;
  frontend::ProgressDisplay display_;
  Notify notify_ = arguments_.common.notifier();
  std::optional<SchemaWarmUp> warm_up_;
  std::optional<OnlineRegressor> learner_;
  std::optional<Encoder> encoder_;
  std::vector<double> predictions_;
  std::ofstream file_;
  std::ostream* out_ = nullptr;
  Index rows_ = 0;
  Index unlabeled_ = 0;
  double loss_ = 0;
  bool watches_coverage_ = false;
  Clock::time_point started_ = Clock::now();
  std::chrono::duration<double> learning_{};
};

void stream_command(const StreamArguments& arguments) {
  if (arguments.output) check_output_file(*arguments.output, {arguments.data, arguments.landmarks});
  if (arguments.predictions && arguments.predictions != "-") {
    if (arguments.output && same_file(*arguments.predictions, *arguments.output)) {
      throw SettingError("-o and --predictions name the same file");
    }
    check_output_file(*arguments.predictions, {arguments.data, arguments.landmarks, arguments.resume});
  }
  std::signal(SIGPIPE, SIG_IGN);  // A reader that goes away must not cost the checkpoint.
  const InterruptGuard guard;
  StreamRun(arguments).run();
}

void add_learner_options(CLI::App& command, StreamArguments& arguments) {
  using enum OnlineMethod;
  Ftl& options = arguments.options;
  command.option_defaults()->group("Learner");
  add_choice(command, "--method", arguments.method, {ftl, sokr, fokr, nogd, sketched_ftl}, "The algorithm");
  add_kernel_options(command, arguments.kernel, "multiscale, or gaussian with --gamma");
  command.add_option("--budget", options.budget,
                     "The most landmarks, or the number of Fourier features [256]");
  add_choice(command, "--feature-map", options.feature_map, {FeatureMap::nystroem, FeatureMap::fourier},
             "The features");
  command.add_option("--landmarks", arguments.landmarks, "Use these rows, not the stream's first")
      ->type_name("FILE");
  command.add_option("--sketch-size", options.sketch_size, "For sokr and sketched-ftl [16]");
  command.add_option("--step", options.step, "For nogd [0.3], fokr and sokr [1]");
  command.add_option("--ridge", options.ridge, "For ftl and sketched-ftl [0.1]");
  command
      .add_option("--drift", arguments.drift, "For ftl: the weights' variance per row [auto: a mix of three]")
      ->check(CLI::Number | CLI::IsMember({"auto"}));
  command.add_flag("--published", options.published, "SOKR as in the paper, which diverges on long streams");
  command.add_option("--expected-rows", options.expected_rows,
                     "With --published, the paper's T [the file's rows]");
  command.add_flag("--no-intercept{false}", options.fit_intercept, "Learn no intercept");
}

}  // namespace

void add_stream(CLI::App& app) {
  const auto arguments = std::make_shared<StreamArguments>();
  CLI::App& command =
      *app.add_subcommand("stream", "Learn from a stream, predicting each row before its target");
  command.add_option("DATA", arguments->data, kDataHelp)->required();
  command.add_option("-o,--output", arguments->output, "Where to save a checkpoint")->type_name("CHECKPOINT");
  command.add_option("--resume", arguments->resume, "Go on from this checkpoint")->type_name("CHECKPOINT");
  command
      .add_option("--predictions", arguments->predictions, "Write them as rows arrive; - is standard output")
      ->type_name("FILE");
  add_table_options(command, arguments->tables);
  add_learner_options(command, *arguments);
  add_common_options(command, arguments->common);
  command.callback([arguments, &command] {
    const auto sets_learner = [](const CLI::Option* option) {
      return option->get_group() == "Learner" && option->count() > 0;
    };
    arguments->sets_learner = std::ranges::any_of(command.get_options(), sets_learner);
    stream_command(*arguments);
  });
}

}  // namespace greedy::cli
