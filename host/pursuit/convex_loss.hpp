#pragma once

#include <utility>
#include <vector>

#include "training/sample.hpp"

namespace greedy {

/// A convex function of the approximant's values, which is a sum over its outputs.
class ConvexLoss {
 public:
  ConvexLoss() = default;
  ConvexLoss(const ConvexLoss&) = delete;
  ConvexLoss& operator=(const ConvexLoss&) = delete;
  virtual ~ConvexLoss() = default;

  /// Writes minus the gradient of one output's term. Returns {the term, the squared norm of its errors, the
  /// largest error}, with an infinite term outside the domain.
  virtual Tally evaluate(Index output, Vector<const double> values, Vector<double> descent) = 0;
};

/// The weighted sum of a loss over a sample's rows, which must outlive it.
class SampleLoss final : public ConvexLoss {
 public:
  SampleLoss(Backend& backend, const Sample& sample, std::vector<RowLoss> losses)
      : backend_(backend), sample_(sample), losses_(std::move(losses)) {}

  Tally evaluate(Index output, Vector<const double> values, Vector<double> descent) override {
    return backend_.reduce(sample_.rows(), reductions::Descent{losses_[output], sample_.y.column(output),
                                                               sample_.root_weights, values, descent});
  }

 private:
  Backend& backend_;
  Sample sample_;
  std::vector<RowLoss> losses_;
};

}  // namespace greedy
