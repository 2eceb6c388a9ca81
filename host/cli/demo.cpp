// The experiment of the RPSGLA paper, a larger problem with nothing tuned, and a stream.
#include <fmt/format.h>

#include <array>
#include <chrono>
#include <cmath>
#include <memory>
#include <numbers>
#include <random>

#include "cli/commands.hpp"
#include "cli/common_options.hpp"
#include "cli/report.hpp"
#include "frontend/progress.hpp"
#include "greedy/greedy.hpp"

namespace greedy::cli {
namespace {

using Function = double (*)(const double*);

double paper_function(const double* x) { return x[0] * std::sin(std::numbers::pi * x[0]); }
double ripples(const double* x) {
  return std::sin(3 * x[0] * x[1]) + std::cos(4 * x[2]) * x[3] + x[4] * x[4];
}

/// Points uniform on [-1, 1]^features.
struct Generated {
  Index features;
  std::vector<double> points;
  std::vector<double> y;

  Generated(std::mt19937_64& random, Function function, Index rows, Index feature_count, double noise)
      : features(feature_count), points(rows * features), y(rows) {
    std::uniform_real_distribution<double> uniform(-1, 1);
    std::normal_distribution<double> normal;
    for (double& coordinate : points) coordinate = uniform(random);
    for (Index i = 0; i < rows; ++i) y[i] = function(&points[i * features]) + noise * normal(random);
  }

  [[nodiscard]] View x() const { return row_major(points.data(), std::ssize(y), features); }
};

class Demo {
 public:
  explicit Demo(const CommonOptions& common)
      : common_(common), context_(common.context), random_(common.seed) {}

  void run() {
    paper_experiment();
    untuned_fit();
    drifting_stream();
    if (common_.json) print({{"fits", fits_}, {"streams", streams_}}, /*as_json=*/true);
  }

 private:
  void paper_experiment() {
    heading("y = x sin(pi x): 500 rows, 200 candidate centers, at most 100 iterations");
    const Generated training(random_, paper_function, 500, 1, 0);
    const Generated test(random_, paper_function, 500, 1, 0);
    std::vector<double> grid(200);
    for (std::size_t i = 0; i < grid.size(); ++i) grid[i] = -1 + 2 * static_cast<double>(i) / 199;

    Rpsgla options{.kernel = gaussian(1.0), .max_iterations = 100, .centers = grid, .fit_intercept = false};
    show(fit(context_, training.x(), training.y, options.as<Method::rpgla>()), test);
    options.atoms_per_step = 5;
    show(fit(context_, training.x(), training.y, options), test);
    show(fit(context_, training.x(), training.y, options.as<Method::osgla>()), test);
  }

  void untuned_fit() {
    heading("A function of 5 features: 4,000 rows with noise of 0.1, no settings given");
    const Generated training(random_, ripples, 4000, 5, 0.1);
    const Generated test(random_, ripples, 2000, 5, 0);
    const auto fit_with_progress = [&] {
      frontend::ProgressDisplay display(common_.quiet);
      const auto progress = [&](const Progress& now) {
        display.show(now);
        return true;
      };
      return fit(context_, training.x(), training.y, Auto{.seed = common_.seed, .progress = progress});
    };
    show(fit_with_progress(), test);
  }

  void drifting_stream() {
    constexpr Index kRows = 20'000;
    Generated stream(random_, ripples, kRows, 5, 0.1);
    for (Index i = kRows / 2; i < kRows; ++i) stream.y[i] *= -1;
    if (!common_.json) {
      fmt::print(
          "\nThe same function as a stream of 20,000 rows, whose sign flips midway\n"
          "  method        device     loss before the flip  loss after it  milliseconds\n");
    }
    const Kernel kernel = gaussian(1.0);
    for (const OnlineOptions& options :
         std::initializer_list<OnlineOptions>{Nogd{kernel}, Fokr{kernel}, Sokr{kernel}, Ftl{kernel}}) {
      const auto start = std::chrono::steady_clock::now();
      OnlineRegressor learner(context_, stream.features, options);
      std::vector<double> predictions(kRows);
      learner.predict_then_learn(stream.x(), stream.y, predictions);
      const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;

      std::array<double, 2> losses{};
      for (Index i = 0; i < kRows; ++i) {
        losses[2 * i / kRows] += 2 * std::pow(predictions[i] - stream.y[i], 2) / kRows;
      }
      streams_.push_back({{"method", name(learner.method())}, {"losses", losses}});
      if (common_.json) continue;
      fmt::print("  {:<14}{:<11}{:>20.4f}{:>15.4f}{:>14.1f}\n", name(learner.method()),
                 name(learner.device()), losses[0], losses[1], elapsed.count());
    }
  }

  void heading(const char* title) const {
    if (common_.json) return;
    fmt::print("{}{}\n  method  device     iterations  centers  test RMSE  milliseconds  stopped by\n",
               fits_.empty() ? "" : "\n", title);
  }

  void show(const FitResult& result, const Generated& test) {
    const auto& [model, summary] = result;
    const double error = rmse(context_, model, test.x(), test.y);
    fits_.push_back({{"method", name(summary.method)},
                     {"device", name(summary.device)},
                     {"centers", model.center_count()},
                     {"test_rmse", error},
                     {"fit_seconds", summary.fit_seconds}});
    if (common_.json) return;
    fmt::print("  {:<8}{:<11}{:>10}{:>9}{:>11.5f}{:>14.1f}  {}\n", name(summary.method), name(summary.device),
               summary.iterations, model.center_count(), error, 1000 * summary.fit_seconds,
               name(summary.stop_reason));
  }

  CommonOptions common_;
  Context context_;
  std::mt19937_64 random_;
  Report fits_ = Report::array();
  Report streams_ = Report::array();
};

}  // namespace

void add_demo(CLI::App& app) {
  const auto common = std::make_shared<CommonOptions>();
  CLI::App& command = *app.add_subcommand("demo", "Fit and stream generated data, and print what was found");
  add_common_options(command, *common);
  command.callback([common] { Demo(*common).run(); });
}

}  // namespace greedy::cli
