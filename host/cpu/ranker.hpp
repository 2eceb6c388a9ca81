#pragma once

#include <vector>

#include "backend/matrix.hpp"
#include "cpu/threads.hpp"

namespace greedy::cpu {

/// `Backend::top`. A sample suggests a threshold, so that one pass leaves each thread little to sort.
class Ranker {
 public:
  explicit Ranker(Threads threads) : threads_(threads), shares_(threads.count()), spares_(threads.count()) {}

  void top(Vector<const double> scores, Vector<Index> indices, Vector<double> values);

 private:
  struct Ranked {
    double score;
    Index index;

    bool operator<(const Ranked& other) const {
      return score > other.score || (score == other.score && index < other.index);
    }
  };

  /// A radix sort, which has no branch to mispredict.
  static void sort_stably(std::vector<Ranked>& entries, std::vector<Ranked>& spare);
  /// One that `count` scores almost surely exceed, or NaN, which lets all pass.
  double guess_threshold(const double* scores, Index size, Index count);
  /// The best `count` scores above the threshold, or all of them, and perhaps more; in order.
  const std::vector<Ranked>& rank_above(double threshold, const double* scores, Index size, Index count);

  Threads threads_;
  std::vector<std::vector<Ranked>> shares_;
  std::vector<std::vector<Ranked>> spares_;
  std::vector<double> sample_;
};

}  // namespace greedy::cpu
