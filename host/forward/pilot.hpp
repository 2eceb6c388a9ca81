// Small fits by which kernels and metrics are compared and improved.
#pragma once

#include <memory>

#include "forward/deformation.hpp"
#include "forward/judge.hpp"
#include "training/task.hpp"

namespace greedy {

struct Trial {
  Candidate model;
  double deviance = HUGE_VAL;  ///< -2 log likelihood of the data, up to a constant.
};

class Pilot {
 public:
  Pilot() = default;
  Pilot(const Pilot&) = delete;
  Pilot& operator=(const Pilot&) = delete;
  virtual ~Pilot() = default;

  /// A fit with the kernel of `start`, which goes on from its centers to at most `centers`.
  [[nodiscard]] virtual Trial fit(const Candidate& start, Index centers) const = 0;
  /// The best that L-BFGS finds near `start` in so many evaluations. It may give up once it cannot hope to
  /// get under the deviance `to_beat`.
  [[nodiscard]] virtual Trial refine(const Candidate& start, Freedom freedom, Index evaluations,
                                     double to_beat) const = 0;
  /// The gain in deviance that a metric of this shape could make by chance.
  [[nodiscard]] virtual double chance_gain(Shape shape, Index dimensions) const = 0;
  [[nodiscard]] virtual double deviance_of_mean() const = 0;
};

/// Fits sparse models to the first of the training rows, and scores them on the judge's.
std::unique_ptr<Pilot> make_held_out_pilot(const Task& task, const Sample& training, const Judge& judge);

/// The likelihood of labels takes this much noise for granted, and its candidates' ridges leave it out.
inline constexpr double kLeastLabelRidge = 0.1;

/// For few rows, where a split would be noisy: the marginal likelihood of a Gaussian process on all of them.
/// It sums their errors, each predicted from the rows before it. Its candidates have no centers.
std::unique_ptr<Pilot> make_evidence_pilot(const Task& task, const Sample& training, Index blocks);

}  // namespace greedy
