#pragma once

#include <memory>

#include "pursuit/selection.hpp"
#include "pursuit/update_rules.hpp"

namespace greedy {

/// One greedy algorithm on one target, a step at a time.
class Pursuit {
 public:
  Pursuit(Backend& backend, const Sample& sample, std::unique_ptr<Selection> selection,
          std::unique_ptr<UpdateRule> rule, ConvexLoss* loss)
      : selection_(std::move(selection)), rule_(std::move(rule)), f_(backend, sample, loss) {}

  /// Takes a step with up to `count` atoms. Returns nothing if no atom can help.
  std::optional<Update> step(Index count) {
    const std::vector<Index> atoms = selection_->choose(f_.residual(), count, steps_);
    // Once every atom has been projected on together, the residual is orthogonal to them all.
    exhausted_ = atoms.empty() || (std::ssize(atoms) == selection_->available() && !f_.has_loss());
    if (atoms.empty()) return std::nullopt;

    Update update = rule_->apply(atoms, f_);
    f_.record(update);
    if (!rule_->revisits_atoms()) selection_->exclude(atoms);
    ++steps_;
    return update;
  }

  [[nodiscard]] const Approximation& approximation() const { return f_; }
  [[nodiscard]] const Selection& selection() const { return *selection_; }
  [[nodiscard]] Index steps() const { return steps_; }
  [[nodiscard]] bool exhausted() const { return exhausted_; }

 private:
  std::unique_ptr<Selection> selection_;
  std::unique_ptr<UpdateRule> rule_;
  Approximation f_;
  Index steps_ = 0;
  bool exhausted_ = false;
};

}  // namespace greedy
