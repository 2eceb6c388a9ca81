#include "cpu/ranker.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace greedy::cpu {

void Ranker::top(Vector<const double> scores, Vector<Index> indices, Vector<double> values) {
  const double* all = Elements(scores).data;
  const Index size = scores.rows();
  const Index count = indices.rows();
  const std::vector<Ranked>& best = rank_above(guess_threshold(all, size, count), all, size, count);
  if (std::ssize(best) < count) rank_above(NAN, all, size, count);
  for (Index rank = 0; rank < count; ++rank) {
    Elements{indices}[rank] = best[rank].index;
    Elements{values}[rank] = best[rank].score;
  }
}

double Ranker::guess_threshold(const double* scores, Index size, Index count) {
  const Index step = count / 32 | 1;
  if (step < 16) return NAN;  // Few scores soon set a threshold of their own.
  sample_.clear();
  for (Index i = 0; i < size; i += std::min<Index>(step, 255)) sample_.push_back(scores[i]);
  const double expected = static_cast<double>(count * std::ssize(sample_)) / static_cast<double>(size);
  const auto rank = static_cast<Index>(expected + 4 * std::sqrt(expected));
  if (rank >= std::ssize(sample_)) return NAN;
  std::ranges::nth_element(sample_, sample_.begin() + rank, std::greater{});
  return sample_[rank];
}

const std::vector<Ranker::Ranked>& Ranker::rank_above(double threshold, const double* scores, Index size,
                                                      Index count) {
  const int workers = threads_.workers_for(static_cast<double>(size + 64 * count), size);
  const Index room = std::max<Index>(2 * count, 32);
  for (int worker = 0; worker < workers; ++worker)
    shares_[worker].reserve(std::min(room, size / workers + 1));
  Threads::split(workers, size, 1, [&](int worker, Index first, Index end) {
    std::vector<Ranked> kept = std::move(shares_[worker]);  // Neighbors in `shares_` share a cache line.
    const auto prune = [&] {
      std::nth_element(kept.begin(), kept.begin() + count - 1, kept.end());
      kept.resize(count);
      return kept.back().score;
    };
    kept.clear();
    double least = threshold;
    for (Index i = first; i < end; ++i) {
      if (scores[i] <= least) continue;
      kept.push_back({scores[i], i});
      if (std::ssize(kept) == room) least = prune();
    }
    if (std::ssize(kept) > count) prune();
    std::sort(kept.begin(), kept.end());
    shares_[worker] = std::move(kept);
  });

  std::vector<Ranked>& best = shares_[0];
  for (int worker = 1; worker < workers; ++worker) {
    const auto added = best.insert_range(best.end(), shares_[worker]);
    std::inplace_merge(best.begin(), added, best.end());
    best.resize(std::min(std::ssize(best), count));
  }
  return best;
}

}  // namespace greedy::cpu
