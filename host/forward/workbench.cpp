#include "forward/workbench.hpp"

#include <algorithm>
#include <numeric>

#include "backend/transfer.hpp"
#include "forward/candidate.hpp"
#include "training/distinct_rows.hpp"
#include "training/scaling.hpp"

namespace greedy {
namespace {

constexpr Index kFewRows = 500;
/// More validation rows than this would cost more than they tell.
constexpr Index kMostValidationRows = 16'384;

/// A wild row has a feature this many standard deviations out, and is among so few that it is not a heavy
/// tail.
constexpr double kWildReach = 8;
constexpr Index kRowsPerWildRow = 500;

/// Times the mean weight.
constexpr double kHeavyWeight = 2;

bool are_few(const Backend& backend, Index rows) {
  const bool fit = 4 * buffer_bytes<double>(rows, rows) <= static_cast<double>(backend.available_bytes());
  return rows_to_hold_out(rows) == 0 || (rows <= kFewRows && fit);
}

Bounds bounds_for(const Auto& options, const TargetScale& scale) {
  if (!options.clip) return Bounds::none(std::ssize(scale.unit));
  return options.clip_bound ? Bounds::about_intercept(scale, options.clip_bound)
                            : Bounds::range_of_targets(scale);
}

}  // namespace

Workbench::Workbench(const Task& task, const ForwardPlan& plan, bool needs_judge)
    : task_(task),
      plan_(plan),
      bounds_(bounds_for(task.settings.options, task.rows.scale())),
      whole_(task.rows.count() <= plan.sample_rows),
      sample_(merge_and_shuffle(task.backend, task.rows.sample(plan.sample_rows, task.settings.options.seed),
                                task.settings.options.seed)),
      few_(are_few(task.backend, sample_.rows())) {
  if (needs_judge) assign_roles();
  if (task.validation) {
    validation_ = task.rows.sample_of(*task.validation, std::min(kMostValidationRows, plan.sample_rows),
                                      task.settings.options.seed);
  }
  if (task.validation || held_ > 0)
    judge_.emplace(task.backend, task.validation ? validation_ : held_out(), task.rows.scale(), bounds_);
}

std::vector<Index> Workbench::find_wild_rows() const {
  Backend& backend = task_.backend;
  const Index rows = sample_.rows();
  if (rows_to_hold_out(rows) == 0) return {};
  // A rare category is far out too, but it is no mistake.
  const ScaledKernel standard =
      scale_features(backend, sample_.x, gaussian(), task_.settings.options.seed, RareFeatures::ignored);
  const Buffer<double> reach(backend, rows);
  backend.for_each(rows, 1,
                   maps::Reach{sample_.x, sample_.x.columns(), import_view(backend, standard.shift),
                               import_view(backend, standard.scale), reach});
  const Buffer<Index> farthest(backend, ceil_div(rows, kRowsPerWildRow));
  const Buffer<double> reaches(backend, farthest.rows());
  backend.top(reach, farthest, reaches);
  const Index wild =
      std::ranges::count_if(download(backend, reaches), [](double value) { return value > kWildReach; });
  return download(backend, farthest.head(wild));
}

void Workbench::assign_roles() {
  enum class Role : char { tame, wild, held_out };
  const Index rows = sample_.rows();
  std::vector<Role> roles(rows, Role::tame);
  for (const Index row : find_wild_rows()) roles[row] = Role::wild;
  // Without a ridge, no kernel explains two targets at one point.
  if (task_.settings.options.ridge.value_or(1) < kLeastPlainRidge) {
    const std::vector<double> distinct =
        download(task_.backend, mark_distinct_rows(task_.backend, sample_.x));
    for (Index row = 0; row < rows; ++row) roles[row] = distinct[row] == 0 ? Role::wild : roles[row];
  }

  wild_ = std::ranges::count(roles, Role::wild);
  few_ = few_ || are_few(task_.backend, rows - wild_);
  const Index quota = few_ || task_.validation ? 0 : rows_to_hold_out(rows - wild_);

  // A few heavy rows would outvote all other validation rows, and be missed in training.
  const std::vector<double> roots = download(task_.backend, sample_.root_weights);
  const double heavy = kHeavyWeight * total_weight(task_.backend, sample_) / static_cast<double>(rows);
  for (Index row = rows - 1; row >= 0 && held_ < quota; --row) {
    if (roles[row] == Role::wild || (sample_.weighted() && roots[row] * roots[row] > heavy)) continue;
    roles[row] = Role::held_out;
    ++held_;
  }
  if (std::ranges::is_sorted(roles)) return;
  std::vector<Index> order(rows);
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, {}, [&](Index row) { return roles[row]; });
  sample_ = sample_.pick(task_.backend, order);
}

bool Workbench::add_other_rows(NormalEquations& equations, Index known) const {
  if (whole_) {
    equations.add(training().row_range(known, training().rows() - known));
    return known < training().rows();
  }
  task_.rows.for_each_batch([&](const Sample& batch) { equations.add(batch); });
  equations.add(sample_.head(known), -1);
  equations.add(held_out(), -1);
  return true;
}

}  // namespace greedy
