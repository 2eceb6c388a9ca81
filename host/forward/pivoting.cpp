#include "forward/pivoting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace greedy {

Pivots choose_pivots(Pool pool, Index count, Pivoting rule) {
  const Index size = std::llround(std::sqrt(pool.gram.size()));
  const Index outputs = std::ssize(pool.moments) / size;
  std::vector<double> remaining(size);
  for (Index i = 0; i < size; ++i) remaining[i] = pool.gram[i * size + i];

  Pivots pivots;
  for (Index step = 0; step < count; ++step) {
    Index best = -1;
    double best_score = 0;
    for (Index i = 0; i < size; ++i) {
      if (!(remaining[i] > pool.floor)) continue;
      const double* moments = &pool.moments[i * outputs];
      const double squared = std::inner_product(moments, moments + outputs, moments, 0.0);
      const double score = rule == Pivoting::gain ? squared / remaining[i] : squared;
      if (score > best_score) std::tie(best, best_score) = std::pair(i, score);
    }
    if (best < 0) break;

    pivots.factor.resize((step + 1) * size);
    double* row = &pivots.factor[step * size];
    for (Index i = 0; i < size; ++i) row[i] = pool.gram[std::max(i, best) * size + std::min(i, best)];
    for (const double* earlier = pivots.factor.data(); earlier != row; earlier += size) {
      const double multiple = earlier[best];
      for (Index i = 0; i < size; ++i) row[i] -= multiple * earlier[i];
    }
    const double pivot = std::sqrt(remaining[best]);
    for (Index k = 0; k < outputs; ++k)
      pivots.coordinates.push_back(pool.moments[best * outputs + k] / pivot);
    for (Index i = 0; i < size; ++i) {
      row[i] /= pivot;
      remaining[i] -= row[i] * row[i];
      for (Index k = 0; k < outputs; ++k)
        pool.moments[i * outputs + k] -= row[i] * pivots.coordinates[step * outputs + k];
    }
    row[best] = pivot;
    remaining[best] = 0;
    pivots.atoms.push_back(best);
  }
  return pivots;
}

}  // namespace greedy
