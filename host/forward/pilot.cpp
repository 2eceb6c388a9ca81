#include "forward/pilot.hpp"

#include <algorithm>
#include <utility>

#include "backend/transfer.hpp"
#include "forward/growth.hpp"
#include "forward/losses.hpp"
#include "forward/minimize.hpp"
#include "greedy/error.hpp"

namespace greedy {
namespace {

/// Runs L-BFGS on `loss()`, which writes the deformation's point gradient. Calls `improved(loss)` at each new
/// low, until that returns false.
template <class Evaluate, class Improved>
void descend(const Task& task, Deformation& deformation, Index evaluations, Evaluate loss,
             Improved improved) {
  task.monitor.begin_pass(evaluations);
  double lowest = HUGE_VAL;
  minimize(deformation.size(),
           [&](std::span<const double> point, std::span<double> gradient) -> std::optional<double> {
             if (evaluations-- == 0 || task.monitor.cancelled()) return std::nullopt;
             deformation.set(point);
             PilotLoss found{HUGE_VAL};
             try {
               found = loss();
             } catch (const DataError&) {
               return HUGE_VAL;  // A polynomial overflowed, so the step was too long.
             }
             if (!std::isfinite(found.value)) return HUGE_VAL;
             deformation.pull_back(found.log_ridge_gradient, gradient);
             if (found.value >= lowest) return found.value;
             lowest = found.value;
             return improved(found) ? std::optional(found.value) : std::nullopt;
           });
}

/// Whether a descent, if it kept up its latest pace to the end, would still gain something and get under
/// `to_beat`.
bool is_promising(const std::vector<double>& deviances, Index most_steps, double to_beat) {
  constexpr Index kLatestSteps = 4;
  const Index steps = std::ssize(deviances);
  if (steps <= kLatestSteps) return true;
  const double pace = (deviances[steps - 1 - kLatestSteps] - deviances.back()) / kLatestSteps;
  const double hope = pace * static_cast<double>(most_steps - steps);
  return hope > 1 && deviances.back() - hope < to_beat;
}

class HeldOutPilot final : public Pilot {
 public:
  HeldOutPilot(const Task& task, const Sample& training, const Judge& judge)
      : task_(task), training_(training), judge_(judge), meter_(task.plain_meter()) {}

  [[nodiscard]] Trial fit(const Candidate& start, Index centers) const override {
    Candidate model = grow(task_, rows_for(centers), task_.given_centers ? start.without_centers() : start,
                           {.centers = centers})
                          .model;
    const double error = judge_(model).scaled_square;
    return trial(std::move(model), error);
  }

  [[nodiscard]] Trial refine(const Candidate& start, Freedom freedom, Index evaluations,
                             double /*to_beat*/) const override {
    Trial best{start};
    if (start.size() == 0) return best;
    freedom.ridge = false;
    const Sample rows = rows_for(start.size());
    Deformation deformation(task_.backend, start, rows, freedom);
    const auto loss = [&] {
      return ridge_loss(task_.backend, start.kernel.kernel, deformation.sample(), deformation.centers(),
                        start.ridge, deformation.point_gradient());
    };
    Index steps = 0;
    Index gain_step = 0;
    double gain_error = HUGE_VAL;
    descend(task_, deformation, evaluations, loss, [&](const PilotLoss& found) {
      Candidate model = deformation.candidate();
      model.coefficients = download_rows(task_.backend, found.coefficients);
      const Errors errors = judge_(model);
      if (judge_.deviance(errors.scaled_square) < best.deviance)
        best = trial(std::move(model), errors.scaled_square);
      Iteration iteration{++steps, start.size(), meter_.measure(rows, found.values).rmse, errors.rmse};
      if (errors.scaled_square < (1 - kNegligibleGain / 2) * gain_error) {
        gain_step = steps;
        gain_error = errors.scaled_square;
      }
      return task_.report(iteration) && steps - gain_step < kPatience;
    });
    return best;
  }

  /// The judge has not seen the rows that the metric was fitted to, so its size does not matter.
  [[nodiscard]] double chance_gain(Shape shape, Index /*dimensions*/) const override {
    return (shape >= Shape::diagonal ? 2 : 0) + (shape == Shape::full ? 2 : 0);
  }

  [[nodiscard]] double deviance_of_mean() const override { return judge_.deviance_of_mean(); }

 private:
  static constexpr Index kPatience = 8;
  static constexpr Index kRowsPerCenter = 64;
  /// A ridge is the ratio of noise to signal, and the validation error bounds the noise. One near that bound
  /// also smooths the loss, which speeds up L-BFGS.
  static constexpr double kRidgePerError = 0.3;

  [[nodiscard]] Sample rows_for(Index centers) const {
    return training_.head(kRowsPerCenter * std::max<Index>(centers, 32));
  }

  [[nodiscard]] Trial trial(Candidate model, double error) const {
    if (!task_.settings.options.ridge)
      model.ridge =
          std::max(kRidgePerError * std::min(error, 1.0) / std::max(1 - error, 0.1), kLeastPlainRidge / 10);
    return {std::move(model), judge_.deviance(error)};
  }

  const Task& task_;
  Sample training_;
  const Judge& judge_;
  ErrorMeter meter_;
};

class EvidencePilot final : public Pilot {
 public:
  EvidencePilot(const Task& task, const Sample& training, Index blocks)
      : task_(task),
        training_(training),
        blocks_(blocks),
        least_ridge_(task.settings.options.loss == Loss::logistic ? kLeastLabelRidge : kLeastRidge),
        mean_errors_(
            task.plain_meter().measure(training, zeros(task.backend, training.rows(), training.outputs()))) {}

  [[nodiscard]] Trial fit(const Candidate& start, Index /*centers*/) const override {
    const Buffer<double> coordinates(task_.backend, training_.rows(), start.kernel.dimensions());
    map_to_coordinates(task_.backend, start.kernel, training_.x, coordinates);
    Trial best{start};
    const auto helps = [&](double ridge) {
      const PilotLoss loss = evidence_loss(task_.backend, start.kernel.kernel,
                                           {coordinates, training_.y, training_.root_weights}, blocks_,
                                           ridge + least_ridge_, {});
      if (!(deviance(loss.value) < best.deviance)) return false;
      best = {{start, ridge, start.precise}, deviance(loss.value)};
      return true;
    };
    helps(start.ridge);
    if (task_.settings.options.ridge) return best;
    // A search cannot leave a ridge that is too small to matter, so larger ones are tried again.
    if (helps(0.3) && helps(3)) helps(30);
    if (best.model.ridge < 0.3) helps(3e-4);
    return best;
  }

  [[nodiscard]] Trial refine(const Candidate& start, Freedom freedom, Index evaluations,
                             double to_beat) const override {
    Trial best{start};
    Deformation deformation(task_.backend, start, training_, freedom);
    const auto loss = [&] {
      const double ridge = deformation.ridge();
      PilotLoss found = evidence_loss(task_.backend, start.kernel.kernel, deformation.sample(), blocks_,
                                      ridge + least_ridge_, deformation.point_gradient());
      found.log_ridge_gradient *= ridge / (ridge + least_ridge_);
      return found;
    };
    const Index budget = evaluations * 3 / 2;
    std::vector<double> path;
    descend(task_, deformation, budget, loss, [&](const PilotLoss& found) {
      best = {deformation.candidate(), deviance(found.value)};
      path.push_back(best.deviance);
      Iteration iteration{std::ssize(path), 0, mean_errors_.rmse};  // The model so far is the mean.
      return task_.report(iteration) && is_promising(path, budget, to_beat);
    });
    return best;
  }

  /// Akaike's 2 for a scale, 3 for a pair's mixing, and more for features that were picked from many (Foster
  /// and George's 2 log d).
  [[nodiscard]] double chance_gain(Shape shape, Index dimensions) const override {
    if (shape < Shape::diagonal) return 0;
    const auto kept = static_cast<double>(dimensions);
    const double diagonal =
        2 * (kept - 1) + 2 * kept * std::log(static_cast<double>(training_.x.columns()) / kept);
    // Labels are far from normal, and a metric that folds each class onto itself gains much that does not
    // last.
    const double caution = task_.settings.options.loss == Loss::logistic ? 6 : 1;
    return caution * (diagonal + (shape == Shape::full ? 1.5 * kept * (kept - 1) : 0));
  }

  [[nodiscard]] double deviance_of_mean() const override {
    const double count = total_weight(task_.backend, training_) * static_cast<double>(training_.outputs());
    return deviance(std::log(mean_errors_.scaled_square * count));
  }

 private:
  /// Keeps the factorization above its rounding.
  static constexpr double kLeastRidge = 1e-12;

  [[nodiscard]] double deviance(double loss) const {
    return static_cast<double>(training_.rows() * training_.outputs()) * loss;
  }

  const Task& task_;
  Sample training_;
  Index blocks_;
  double least_ridge_;
  Errors mean_errors_;
};

}  // namespace

std::unique_ptr<Pilot> make_held_out_pilot(const Task& task, const Sample& training, const Judge& judge) {
  return std::make_unique<HeldOutPilot>(task, training, judge);
}

std::unique_ptr<Pilot> make_evidence_pilot(const Task& task, const Sample& training, Index blocks) {
  return std::make_unique<EvidencePilot>(task, training, blocks);
}

}  // namespace greedy
