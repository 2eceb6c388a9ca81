#pragma once

#include <optional>

#include "forward/judge.hpp"
#include "forward/memory_plan.hpp"
#include "forward/normal_equations.hpp"
#include "training/task.hpp"

namespace greedy {

/// The rows that a fit keeps on the backend, in a random order, and their roles.
class Workbench {
 public:
  /// Without the caller's validation rows, some are held out if `needs_judge`, unless the rows are few.
  Workbench(const Task& task, const ForwardPlan& plan, bool needs_judge);

  [[nodiscard]] const Task& task() const { return task_; }
  [[nodiscard]] const ForwardPlan& plan() const { return plan_; }
  [[nodiscard]] const StoredSample& sample() const { return sample_; }
  /// The rows that pilots fit. The few wild rows, which would dominate their errors, come next, and held-out
  /// rows last.
  [[nodiscard]] Sample tame() const { return sample_.head(sample_.rows() - held_ - wild_); }
  /// The rows that centers are chosen on.
  [[nodiscard]] Sample selection() const { return training().head(plan_.selection_rows); }
  [[nodiscard]] Sample selection_with_held_out() const { return sample_.head(plan_.selection_rows); }
  /// Whether the latter stands for all of the caller's rows.
  [[nodiscard]] bool selection_is_whole() const { return whole_ && sample_.rows() <= plan_.selection_rows; }
  [[nodiscard]] Sample held_out() const { return sample_.row_range(sample_.rows() - held_, held_); }
  /// Whether a Gaussian process on all rows is affordable, and a split would be noisy.
  [[nodiscard]] bool has_few_rows() const { return few_; }
  /// Null if there are no validation rows.
  [[nodiscard]] const Judge* judge() const { return judge_ ? &*judge_ : nullptr; }
  /// The truncation to use if it is used.
  [[nodiscard]] const Bounds& bounds() const { return bounds_; }

  /// Adds every row that is not held out to equations that already have the first `known` of the sample.
  /// Returns whether there were any.
  bool add_other_rows(NormalEquations& equations, Index known) const;

 private:
  [[nodiscard]] Sample training() const { return sample_.head(sample_.rows() - held_); }
  [[nodiscard]] std::vector<Index> find_wild_rows() const;
  /// Sorts the sample into tame, wild and held-out rows.
  void assign_roles();

  const Task& task_;
  ForwardPlan plan_;
  Bounds bounds_;
  bool whole_;
  StoredSample sample_;
  StoredSample validation_;
  bool few_;
  Index held_ = 0;
  Index wild_ = 0;
  std::optional<Judge> judge_;
};

}  // namespace greedy
