#include "forward/memory_plan.hpp"

#include <algorithm>

#include "backend/buffer.hpp"
#include "forward/forward_selection.hpp"

namespace greedy {
namespace {

/// With this many rows per center, selection comes within a few percent of using them all.
constexpr Index kRowsPerCenter = 16;
constexpr Index kLeastRowsPerCenter = 4;
constexpr Index kUsualSampleRows = 65'536;
constexpr Index kLeastSelectionRows = 16'384;

Index pool_for(Index centers, const Settings& settings) {
  return std::max(std::clamp<Index>(2 * centers, 128, ForwardSelection::kLargestPool),
                  std::min(centers, settings.options.atoms_per_step.value_or(1)));
}

double bytes(ForwardPlan plan, const ProblemShape& shape, const Settings& settings) {
  plan.centers = std::max(plan.centers, std::min(kLeastPilotCenters, shape.atoms()));
  const Index pool = std::min(pool_for(plan.centers, settings), shape.atoms());
  // A row is held as given, shuffled, and in a pilot's coordinates with their gradients.
  const Index rows = plan.sample_rows + std::min(shape.validation_rows, plan.sample_rows) + 2 * plan.centers +
                     shape.given_centers.value_or(0);
  const double sample = buffer_bytes<double>(rows, 10 * (shape.features + 2) + 5 * shape.outputs);
  const double selection =
      buffer_bytes<double>(plan.selection_rows + plan.centers, plan.centers + 3 * pool / 2) +
      2 * buffer_bytes<double>(pool, pool);
  const double solving = 6 * buffer_bytes<double>(plan.centers + shape.outputs, plan.centers + shape.outputs);
  return sample + std::max(selection, solving);
}

ForwardPlan smallest_plan(Index centers, const ProblemShape& shape) {
  centers = std::min(centers, shape.atoms());
  const Index rows = std::min(shape.rows, std::max<Index>(kLeastRowsPerCenter * centers, 256));
  return {centers, rows, rows};
}

bool limit_is_ours(const Settings& settings) {
  return !settings.options.max_centers && !settings.options.centers;
}

}  // namespace

double least_forward_bytes(const ProblemShape& shape, const Settings& settings) {
  return bytes(
      smallest_plan(
          limit_is_ours(settings) ? kLeastPilotCenters : settings.max_centers.value_or(shape.atoms()), shape),
      shape, settings);
}

ForwardPlan plan_forward(const Backend& backend, const ProblemShape& shape, const Settings& settings) {
  backend.require_bytes(least_forward_bytes(shape, settings), "this fit");
  const auto fits = [&](const ForwardPlan& plan) {
    return bytes(plan, shape, settings) <= static_cast<double>(backend.available_bytes());
  };
  ForwardPlan least = smallest_plan(settings.max_centers.value_or(shape.atoms()), shape);
  while (!fits(least)) least = smallest_plan(std::max(least.centers * 7 / 8, kLeastPilotCenters), shape);

  // A goal is about every row, so selection should see as many as it can.
  const bool has_goal = settings.options.max_error || settings.options.tolerance;
  const Index selection =
      std::max<Index>(kRowsPerCenter * least.centers, has_goal ? 4 * kUsualSampleRows : kLeastSelectionRows);
  ForwardPlan plan{least.centers, std::min(shape.rows, std::max(kUsualSampleRows, selection + 2000)),
                   std::min(shape.rows, selection)};
  while (!fits(plan)) {
    plan.sample_rows = std::max(plan.sample_rows * 7 / 8, least.sample_rows);
    plan.selection_rows = std::max(plan.selection_rows * 7 / 8, least.selection_rows);
  }
  return plan;
}

}  // namespace greedy
