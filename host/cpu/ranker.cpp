#include "cpu/ranker.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <numeric>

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

void Ranker::sort_stably(std::vector<Ranked>& entries, std::vector<Ranked>& spare) {
  constexpr int kBits = 11;
  spare.resize(entries.size());
  for (int shift = 0; shift < 64; shift += kBits) {
    const auto digit = [&](const Ranked& entry) {
      // These integers rise as the scores fall, and both zeros give the same.
      const auto bits = std::bit_cast<std::int64_t>(entry.score + 0.0);
      return static_cast<std::uint64_t>(bits ^ (~(bits >> 63) & INT64_MAX)) >> shift & ((1 << kBits) - 1);
    };
    std::array<Index, 1 << kBits> places{};
    for (const Ranked& entry : entries) ++places[digit(entry)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), Index{0});
    for (const Ranked& entry : entries) spare[places[digit(entry)]++] = entry;
    entries.swap(spare);
  }
}

const std::vector<Ranker::Ranked>& Ranker::rank_above(double threshold, const double* scores, Index size,
                                                      Index count) {
  constexpr Index kLeastForRadix = 1000;
  const int workers = threads_.workers_for(static_cast<double>(size + 64 * count), size);
  const Index room = std::max<Index>(2 * count, 32);
  for (int worker = 0; worker < workers; ++worker) {
    shares_[worker].reserve(std::min(room, size / workers + 1));
    if (count >= kLeastForRadix) spares_[worker].reserve(shares_[worker].capacity());
  }
  Threads::split(workers, size, 1, [&](int worker, Index first, Index end) {
    std::vector<Ranked> kept = std::move(shares_[worker]);  // Neighbors in `shares_` share a cache line.
    // Keeps the best `count`, with the worst of them at the back. Ties are in the order of their indices.
    const auto prune = [&] {
      if (count >= kLeastForRadix) {
        sort_stably(kept, spares_[worker]);
      } else if (std::ssize(kept) > count) {
        std::nth_element(kept.begin(), kept.begin() + count - 1, kept.end());
      }
      kept.resize(std::min(std::ssize(kept), count));
    };
    kept.clear();
    double least = threshold;
    for (Index i = first; i < end; ++i) {
      if (scores[i] <= least) continue;
      kept.push_back({scores[i], i});
      if (std::ssize(kept) < room) continue;
      prune();
      least = kept.back().score;
    }
    prune();
    if (count < kLeastForRadix) std::sort(kept.begin(), kept.end());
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
