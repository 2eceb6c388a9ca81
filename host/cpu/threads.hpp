#pragma once

#include <algorithm>
#include <utility>

#include "backend/portable.hpp"

namespace greedy::cpu {

/// Splits work among OpenMP threads. Workers are numbered independently of the threads that run them, so
/// results do not change if OpenMP grants fewer.
class Threads {
 public:
  explicit Threads(int count) : count_(count) {}

  [[nodiscard]] int count() const { return count_; }

  /// As many workers as can each be given enough arithmetic to repay waking it, and a task.
  [[nodiscard]] int workers_for(double operations, Index tasks) const {
    constexpr double kLeastPerWorker = 40'000;
    const auto most = static_cast<double>(std::min<Index>(count_, tasks));
    return static_cast<int>(std::max(1.0, std::min(operations / kLeastPerWorker, most)));
  }

  /// Calls body(worker) for each worker. It must not throw.
  template <class Body>
  static void run(int workers, Body body) {
    if (workers == 1) return body(0);
#pragma omp parallel for num_threads(workers) schedule(static, 1)
    for (int worker = 0; worker < workers; ++worker) body(worker);
  }

  /// Calls body(worker, first, end) on one contiguous share of [0, count) per worker. Shares start on
  /// multiples of `grain`.
  template <class Body>
  static void split(int workers, Index count, Index grain, Body body) {
    const Index grains = ceil_div(count, grain);
    run(workers, [&](int worker) {
      body(worker, grains * worker / workers * grain,
           std::min(grains * (worker + 1) / workers * grain, count));
    });
  }

 private:
  int count_;
};

}  // namespace greedy::cpu
