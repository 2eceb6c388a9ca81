#include "forward/tuning.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "forward/pilot.hpp"
#include "forward/screening.hpp"

namespace greedy {
namespace {

/// With more features, try to do without most of them.
constexpr Index kManyFeatures = 32;
/// A full metric has the square of this in parameters.
constexpr Index kMostMixedFeatures = 64;

/// Centers move until there are this many, or twice as many if that is the whole model.
constexpr Index kMostMovedCenters = 256;
constexpr Index kRowsPerMovedCenter = 16;
/// As a fraction of the mean square error. After a smaller gain, adding centers is the cheaper way.
constexpr double kLeastGainOfMoving = 0.04;

/// Beside a judge, the marginal likelihood is taken on a few blocks of rows, and not for small, quick models.
constexpr Index kEvidenceBlockRows = 300;
constexpr Index kLeastCentersForEvidence = 128;

/// A ridge that a Gaussian process chooses meets the jitter of plain normal equations earlier.
constexpr double kLeastPlainChosenRidge = 1e-4;

/// A trial, and the shape of its metric.
struct Entry : Trial {
  Shape shape = Shape::fixed;
};

/// The same kernel on its `count` most important features, with their scales as a diagonal metric. Its metric
/// must be diagonal already, if it has one.
Candidate with_metric(Candidate model, const std::vector<double>& standard_scale, Index count) {
  ScaledKernel& kernel = model.kernel;
  std::vector<double> importance(kernel.features());
  for (Index k = 0; k < kernel.features(); ++k) {
    if (!kernel.metric.empty()) {
      const double* row = &kernel.metric[k * kernel.dimensions()];
      importance[k] = *std::max_element(row, row + kernel.dimensions());
    } else if (standard_scale[k] > 0) {
      importance[k] = kernel.scale[k] / standard_scale[k];
    }
  }
  std::vector<Index> order(kernel.features());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater{}, [&](Index k) { return importance[k]; });
  std::sort(order.begin(), order.begin() + count);
  kernel.scale = standard_scale;
  kernel.metric.assign(kernel.features() * count, 0);
  for (Index j = 0; j < count; ++j) kernel.metric[order[j] * count + j] = importance[order[j]];
  return model;
}

/// Frees the kernel step by step, and keeps each step that the pilot finds to be worth its parameters.
class Tuner {
 public:
  Tuner(const Workbench& bench, const Pilot& pilot, const Candidate& start, const Choices& choices)
      : bench_(bench),
        pilot_(pilot),
        choices_(choices),
        standard_(start.kernel),
        size_(pilot_size(64)),
        best_{{start}} {}

  void choose_kernel() {
    choose_width();
    if (choices_.freedom.shape >= Shape::diagonal && standard_.features() > 1) choose_feature_scales();
    if (choices_.freedom.shape == Shape::full) choose_mixing();
    if (choices_.family) choose_family();
  }

  void consider(const Entry& other) { offer({pilot_.fit(other.model, size_), other.shape}); }

  /// Moves the centers and the metric together, and doubles their number for as long as that helps.
  void move_centers() {
    const Index limit = bench_.plan().centers;
    const Index most = std::clamp<Index>(bench_.tame().rows() / kRowsPerMovedCenter, 1,
                                         limit <= 2 * kMostMovedCenters ? limit : kMostMovedCenters);
    if (best_.model.size() > most && !cancelled())
      best_ = {pilot_.fit(best_.model.without_centers(), size_ = most), best_.shape};
    for (Index size = std::min(size_, most); !cancelled(); size = std::min(2 * size, most)) {
      const Entry grown{pilot_.fit(best_.model, size), best_.shape};
      offer(grown);
      const bool is_last = size == limit && limit >= kLeastCentersForEvidence;
      const Entry moved = refine(grown.model, current_shape(), is_last ? 100 : 40, /*centers=*/true);
      const bool paid = grown.deviance - moved.deviance > -bench_.judge()->deviance(1 - kLeastGainOfMoving);
      if (!offer(moved) || !paid || size == most) return;
    }
  }

  [[nodiscard]] const Entry& best() const { return best_; }
  [[nodiscard]] bool beats_mean() const { return score(best_) + kClearGain < pilot_.deviance_of_mean(); }

 private:
  [[nodiscard]] bool cancelled() const { return bench_.task().monitor.cancelled(); }

  [[nodiscard]] Index pilot_size(Index usual) const {
    return std::clamp<Index>(bench_.tame().rows() / 8, 1,
                             std::min(usual, std::max(bench_.plan().centers, kLeastPilotCenters)));
  }

  [[nodiscard]] Shape current_shape() const {
    return std::min(choices_.freedom.shape, std::max(best_.shape, Shape::width));
  }

  [[nodiscard]] double score(const Entry& entry) const {
    return entry.deviance + pilot_.chance_gain(entry.shape, entry.model.kernel.dimensions());
  }

  /// Keeps the entry if it is the best so far.
  bool offer(const Entry& entry) {
    if (!(score(entry) < score(best_))) return false;
    best_ = entry;
    return true;
  }

  [[nodiscard]] Entry refine(const Candidate& start, Shape shape, Index evaluations, bool centers = false,
                             double to_beat = HUGE_VAL) const {
    return {pilot_.refine(start, {shape, centers, choices_.freedom.ridge}, evaluations, to_beat), shape};
  }

  /// Refines and offers a start that is of no use unless it wins.
  bool challenge(const Candidate& start, Shape shape, Index evaluations) {
    const double to_beat = score(best_) - pilot_.chance_gain(shape, start.kernel.dimensions());
    return offer(refine(start, shape, evaluations, /*centers=*/false, to_beat));
  }

  /// A target that varies quickly looks like noise to all wide kernels, so the scan goes on through a
  /// plateau.
  void choose_width() {
    const Candidate start = best_.model;
    offer({pilot_.fit(start, size_)});
    for (int quarterings = 1; choices_.freedom.shape != Shape::fixed && quarterings <= 6 && !cancelled();
         ++quarterings) {
      const Entry narrower{
          pilot_.fit({{start.kernel.with_gamma_times(std::pow(4, quarterings))}, start.ridge}, size_)};
      if (!offer(narrower) && beats_mean() && best_.deviance + kClearGain < narrower.deviance) break;
    }
    const Shape shape = std::min(choices_.freedom.shape, Shape::width);
    const bool is_last = choices_.freedom.shape <= Shape::width || standard_.features() == 1;
    if (shape == Shape::width || choices_.freedom.ridge) offer(refine(best_.model, shape, is_last ? 16 : 5));
  }

  /// If a few features stand out, a fit in which they have most of the say.
  [[nodiscard]] Candidate with_screened_features_first() const {
    const std::vector<Index> screened = screen_features(bench_.task().backend, bench_.tame(), standard_);
    const double share = static_cast<double>(screened.size()) / static_cast<double>(standard_.features());
    if (share == 0 || share > 0.25) return best_.model;
    Candidate model{{standard_.with_gamma_times(0.1)}, best_.model.ridge};
    for (const Index feature : screened) model.kernel.scale[feature] *= std::sqrt(10 / share);
    return pilot_.fit(model, size_).model;
  }

  void choose_feature_scales() {
    const auto anew = [&](const Candidate& model) {
      return refine(pilot_.fit(model.without_centers(), size_).model, Shape::diagonal, 10);
    };
    Entry current =
        refine(standard_.features() > kManyFeatures ? with_screened_features_first() : best_.model,
               Shape::diagonal, 12);
    offer(current);
    // Each round keeps the features with the largest scales, while that does not clearly hurt.
    const Index features = standard_.features();
    for (Index kept = std::min(features / 2, kMostMixedFeatures);
         features > kManyFeatures && kept >= 1 && !cancelled(); kept = kept > 16 ? kept / 2 : kept * 3 / 4) {
      const Entry fewer = anew(with_metric(current.model, standard_.scale, kept));
      offer(fewer);
      if (score(fewer) > score(current) + 4 * kClearGain) break;
      current = fewer;
    }
    if (current.model.kernel.metric.empty()) offer(anew(current.model));
  }

  void choose_mixing() {
    const Index dimensions = best_.model.kernel.dimensions();
    if (dimensions == 1 || dimensions > kMostMixedFeatures || cancelled()) return;
    size_ = pilot_size(128);
    const Entry larger{pilot_.fit(best_.model.without_centers(), size_), best_.shape};
    offer(larger);
    challenge(with_metric(larger.model, standard_.scale, dimensions), Shape::full, 20);
  }

  /// From smooth to rough, for as long as that helps.
  void choose_family() {
    for (const KernelFamily family :
         {KernelFamily::matern52, KernelFamily::matern32, KernelFamily::matern12}) {
      Candidate model = best_.model;
      model.kernel.kernel.family = family;
      if (!challenge(model, current_shape(), 8)) return;
    }
  }

  const Workbench& bench_;
  const Pilot& pilot_;
  Choices choices_;
  ScaledKernel standard_;
  Index size_;  ///< The centers of a pilot fit.
  Entry best_;
};

struct Evidence {
  Entry best;
  bool beats_mean;
};

Evidence weigh_evidence(const Workbench& bench, const Sample& rows, Index blocks, const Candidate& start,
                        Choices choices) {
  // On labels, the likelihood favors rough kernels that merely memorize them.
  const bool has_labels = bench.task().settings.options.loss == Loss::logistic;
  choices.family = choices.family && !has_labels;
  const auto pilot = make_evidence_pilot(bench.task(), rows, blocks);
  Tuner tuner(bench, *pilot, start, choices);
  tuner.choose_kernel();
  Evidence evidence{tuner.best(), tuner.beats_mean()};
  if (has_labels && choices.freedom.ridge) evidence.best.model.ridge += kLeastLabelRidge;
  return evidence;
}

Tuning tune_few_rows(const Workbench& bench, const Candidate& start, const Choices& choices) {
  const Evidence evidence = weigh_evidence(bench, bench.tame(), 1, start, choices);
  Tuning tuning{.model = evidence.best.model, .beats_mean = evidence.beats_mean};
  tuning.model.precise = choices.freedom.ridge && tuning.model.ridge < kLeastPlainChosenRidge;
  return tuning;
}

/// The marginal likelihood finds faint and nearly linear effects that a small sparse model cannot show.
std::optional<Evidence> choose_by_evidence(const Workbench& bench, const Candidate& start,
                                           const Choices& choices) {
  const double block_bytes = 3 * buffer_bytes<double>(kEvidenceBlockRows, kEvidenceBlockRows);
  const auto affordable =
      static_cast<Index>(static_cast<double>(bench.task().backend.available_bytes()) / block_bytes);
  const Index blocks = std::min<Index>(affordable, bench.tame().rows() < 2000 ? 3 : 4);
  if (blocks == 0 || choices.freedom.shape == Shape::fixed) return std::nullopt;
  const Sample rows = bench.tame().head(blocks * kEvidenceBlockRows);
  return weigh_evidence(bench, rows, ceil_div(rows.rows(), kEvidenceBlockRows), start, choices);
}

Tuning tune_by_judge(const Workbench& bench, const Candidate& start, const Choices& choices) {
  const auto pilot =
      make_held_out_pilot(bench.task(), bench.tame().head(bench.plan().selection_rows), *bench.judge());
  Tuner tuner(bench, *pilot, start, choices);
  tuner.choose_kernel();
  const bool asks_evidence = (bench.plan().centers >= kLeastCentersForEvidence || !tuner.beats_mean()) &&
                             !bench.task().monitor.cancelled();
  const std::optional<Evidence> rival =
      asks_evidence ? choose_by_evidence(bench, start, choices) : std::nullopt;
  if (rival) tuner.consider(rival->best);
  if (choices.freedom.centers) tuner.move_centers();

  const Candidate& model = tuner.best().model;
  const bool keeps_centers = choices.freedom.centers || bench.task().monitor.cancelled();
  return {keeps_centers ? model : model.without_centers(),
          rival ? std::optional(rival->best.model) : std::nullopt, rival && rival->beats_mean};
}

}  // namespace

Tuning tune(const Workbench& bench, const Candidate& start, const Choices& choices) {
  Tuning tuning{start};
  if (choices.any()) tuning = (bench.has_few_rows() ? tune_few_rows : tune_by_judge)(bench, start, choices);
  if (!choices.freedom.ridge) {
    tuning.model.precise = start.ridge < kLeastPlainRidge;
    if (tuning.rival) tuning.rival->precise = tuning.model.precise;
  }
  if (tuning.model.precise && !bench.task().monitor.cancelled())
    tuning.model = tuning.model.without_centers();
  return tuning;
}

}  // namespace greedy
