#pragma once

#include <utility>

#include "greedy/view.hpp"

namespace greedy {

struct Stride {
  double factor;
  double least_gain;  ///< As a fraction of the error.
  Index most_steps;
};

/// A search along one logarithmic axis. It steps by the factor, or else by its reciprocal, for as long as
/// attempt(best, step) has a lower `error`.
template <class Result, class Attempt>
Result walk(Result best, Stride stride, Attempt attempt) {
  for (const double step : {stride.factor, 1 / stride.factor}) {
    Index steps = 0;
    for (; steps < stride.most_steps; ++steps) {
      Result next = attempt(best, step);
      if (!(next.error < (1 - stride.least_gain) * best.error)) break;
      best = std::move(next);
    }
    if (steps > 0) break;
  }
  return best;
}

}  // namespace greedy
