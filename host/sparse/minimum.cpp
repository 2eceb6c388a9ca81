#include "sparse/minimum.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "greedy/error.hpp"
#include "pursuit/convex_rule.hpp"
#include "pursuit/pursuit.hpp"

namespace greedy {
namespace {

/// A gradient this small, relative to the first, is rounding.
constexpr double kVanishedGradient = 1e-14;
constexpr double kBottomless = -1e200;

/// The objective over its largest slope at the origin, so that squares of its gradient stay in range.
class CallersLoss final : public ConvexLoss {
 public:
  CallersLoss(Backend& backend, const ConvexObjective& objective)
      : backend_(backend), objective_(objective) {}

  Tally evaluate(Index /*output*/, Vector<const double> values, Vector<double> descent) override {
    std::vector<double> gradient(values.rows());
    const double value = objective_(download(backend_, values), gradient);
    if (unit_ == 0) {
      const double steepest =
          std::abs(std::ranges::max(gradient, {}, [](double entry) { return std::abs(entry); }));
      unit_ = std::isnormal(steepest) ? std::ldexp(1.0, std::ilogb(steepest)) : 1;
    }
    Tally sums{value / unit_, 0, 0};
    if (sums.first < kBottomless && std::isfinite(value)) throw DataError("the objective has no lower bound");
    for (double& entry : gradient) {
      entry /= unit_;
      sums.add({0, entry * entry, std::abs(entry)});
      entry = -entry;
    }
    if (!std::isfinite(sums.first + sums.second)) return {HUGE_VAL, 0, 0};
    backend_.upload(gradient.data(), Elements(descent).data, descent.rows() * kSizeOf<double>);
    return sums;
  }

  [[nodiscard]] double unit() const { return unit_; }

 private:
  Backend& backend_;
  const ConvexObjective& objective_;
  double unit_ = 0;
};

std::optional<StopReason> reason_to_stop(const SparseMinimum& so_far, Index atoms,
                                         const SparseSettings& settings) {
  const std::vector<double>& norms = so_far.residual_norms;
  if (norms.back() <= std::max(settings.options.tolerance, kVanishedGradient) * norms.front())
    return StopReason::tolerance;
  if (atoms == settings.options.max_atoms) return StopReason::atom_limit;
  if (so_far.iterations() == settings.max_iterations) return StopReason::iteration_limit;
  if (so_far.iterations() > 0 && so_far.objectives.back() == so_far.objectives.rbegin()[1])
    return StopReason::stagnation;
  return std::nullopt;
}

}  // namespace

SparseMinimum find_minimum(Backend& backend, UnitColumns atoms, const ConvexObjective& objective,
                           const SparseSettings& settings) {
  const SparseOptions& options = settings.options;
  MatrixDictionary dictionary(backend, std::move(atoms.values));
  Buffer<double> usable = filled(backend, 1, dictionary.size());
  const Buffer<double> no_target = zeros(backend, dictionary.rows());
  CallersLoss loss(backend, objective);
  Pursuit pursuit(
      backend, {no_target, no_target},
      std::make_unique<SweepSelection>(backend, dictionary, nullptr, std::move(usable), 1, options.weakness),
      std::make_unique<ConvexRule>(backend, dictionary, settings.atoms_per_step, options.cutoff), &loss);
  const Approximation& f = pursuit.approximation();
  if (!std::isfinite(f.objective()))
    throw DataError("the objective or its gradient is not finite at the origin");

  SparseMinimum minimum;
  std::optional<StopReason> reason;
  while (!reason) {
    minimum.objectives.push_back(f.objective() * loss.unit());
    minimum.residual_norms.push_back(f.residual_norm() * loss.unit());
    reason = reason_to_stop(minimum, f.terms().size(), settings);
    const Index room = options.max_atoms ? *options.max_atoms - f.terms().size() : settings.atoms_per_step;
    if (!reason && !pursuit.step(std::min(settings.atoms_per_step, room))) reason = StopReason::exhausted;
  }
  minimum.support = f.terms().atoms;
  minimum.coefficients = f.terms().coefficients;
  minimum.stop_reason = *reason;
  atoms.restore_scale(minimum, 1);
  return minimum;
}

}  // namespace greedy
