#include "forward/logistic.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/transfer.hpp"
#include "forward/walk.hpp"

namespace greedy {
namespace {

constexpr int kMostNewtonSteps = 20;
constexpr int kMostHalvings = 10;
/// As fractions of the objective. The step that gains this little leaves about its square.
constexpr double kLeastGainWhileTuning = 1e-2;
constexpr double kLeastFinalGain = 1e-4;
/// Separable labels have no finite solution without a ridge.
constexpr double kLeastRidge = 1e-8;
constexpr Index kFolds = 5;

using Visit = std::function<void(const Sample&)>;
/// Calls its argument on each part of some rows.
using Parts = std::function<void(const Visit&)>;

/// Minimizes the deviance of one output, plus ridge |f|^2.
class LogisticRegression {
 public:
  LogisticRegression(const Task& task, const Expansion& basis, Index output)
      : task_(task),
        backend_(task.backend),
        output_(output),
        loss_(task.losses()[output]),
        fit_{basis.kernel, basis.centers, std::vector(basis.size(), 0.0), basis.sources},
        centers_(import_rows(backend_, basis.centers, task.rows.features())) {}

  [[nodiscard]] const std::vector<double>& coefficients() const { return fit_.coefficients; }

  /// Damped Newton steps from the last solution. Each is a weighted least-squares fit. After a cancellation
  /// it takes only one.
  void solve(const Parts& rows, double ridge, double least_gain) {
    for (int step = 0; step < kMostNewtonSteps; ++step) {
      NormalEquations equations(backend_, fit_.kernel, centers_, 1, /*precise=*/false);
      const double deviance = sum_deviance(rows, [&](const Sample& working) { equations.add(working); });
      const std::vector<double> newton = download(backend_, equations.solve(ridge));
      const auto penalty = [&] { return equations.penalty(import_view(backend_, fit_.coefficients), ridge); };
      const double before = deviance + penalty();
      const std::vector<double> start = fit_.coefficients;
      double after = HUGE_VAL;
      for (int halvings = 0; halvings < kMostHalvings && !(after <= before); ++halvings) {
        for (std::size_t i = 0; i < start.size(); ++i) {
          fit_.coefficients[i] = std::lerp(start[i], newton[i], std::ldexp(1.0, -halvings));
        }
        after = sum_deviance(rows) + penalty();
      }
      if (!(after <= before)) fit_.coefficients = start;
      if (!(after < (1 - least_gain) * before) || task_.monitor.cancelled()) return;
    }
  }

  /// `use` gets the rows of Newton's least-squares problem.
  double sum_deviance(const Parts& rows, const Visit& use = {}) const {
    double sum = 0;
    rows([&](const Sample& part) {
      if (part.rows() == 0) return;
      const Sample one{part.x, part.y.column(output_), part.root_weights};
      const Buffer<double> values = predict(backend_, fit_, one);
      const Buffer<double> roots(backend_, part.rows());
      sum +=
          backend_.reduce(part.rows(), reductions::NewtonRow{loss_, one.y, one.root_weights, values, roots})
              .first;
      if (use) use({part.x, values, roots});
    });
    return sum;
  }

 private:
  const Task& task_;
  Backend& backend_;
  Index output_;
  RowLoss loss_;
  Expansion fit_;
  Buffer<double> centers_;
};

Parts parts_of(std::vector<Sample> samples) {
  return [samples = std::move(samples)](const Visit& visit) { std::ranges::for_each(samples, visit); };
}

struct Fold {
  Parts training;
  Parts validation;
};

std::vector<Fold> folds_of(const Workbench& bench) {
  const Sample rows = bench.selection();
  if (bench.judge() != nullptr) return {{parts_of({rows}), parts_of({bench.judge()->sample()})}};
  std::vector<Fold> folds;
  const Index count = std::min(kFolds, rows.rows());
  for (Index fold = 0; fold < count; ++fold) {
    const Index first = rows.rows() * fold / count;
    const Index end = rows.rows() * (fold + 1) / count;
    folds.push_back({parts_of({rows.head(first), rows.row_range(end, rows.rows() - end)}),
                     parts_of({rows.row_range(first, end - first)})});
  }
  return folds;
}

/// Leaves `regression` near the solution, which saves steps on all rows.
double choose_ridge(const Workbench& bench, LogisticRegression& regression, double start) {
  const std::vector<Fold> folds = folds_of(bench);
  struct Scored {
    double ridge;
    double error;
  };
  const auto attempt = [&](const Scored& from, double step) {
    Scored next{from.ridge * step, 0};
    if (next.ridge < kLeastRidge || bench.task().monitor.cancelled()) return Scored{from.ridge, HUGE_VAL};
    for (const Fold& fold : folds) {
      regression.solve(fold.training, next.ridge, kLeastGainWhileTuning);
      next.error += regression.sum_deviance(fold.validation);
    }
    return next;
  };
  // Chance alone gains about 2 in deviance.
  const Scored first = attempt({start, 0}, 1);
  return walk(first, {4, std::clamp(2 / first.error, kNegligibleGain / 10, 0.5), 12}, attempt).ridge;
}

}  // namespace

void fit_log_odds(const Workbench& bench, Candidate& model) {
  const Task& task = bench.task();
  const Index outputs = task.rows.outputs();
  const bool ridge_is_free = !task.settings.options.ridge;
  // Log odds are a few times as large as standardized labels, and their curvature is at most a quarter.
  const double start =
      ridge_is_free ? std::max(model.ridge / 16, kLeastPlainRidge) : std::max(model.ridge, kLeastRidge);
  const Parts all = [&](const Visit& visit) { task.rows.for_each_batch(visit); };
  for (Index k = 0; k < outputs; ++k) {
    LogisticRegression regression(task, model, k);
    model.ridge = ridge_is_free ? choose_ridge(bench, regression, start) : start;
    regression.solve(task.monitor.cancelled() ? parts_of({bench.selection()}) : all, model.ridge,
                     kLeastFinalGain);
    for (Index i = 0; i < model.size(); ++i)
      model.coefficients[i * outputs + k] = regression.coefficients()[i];
  }
}

}  // namespace greedy
