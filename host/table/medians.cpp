// Floyd and Rivest's selection: a sample brackets each median, so that one pass over the rows leaves few
// numbers to rank.
#include "table/medians.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>

#include "table/shares.hpp"

namespace greedy {
namespace {

/// These rows stay in cache while their columns take turns.
constexpr Index kBlock = 256;

struct Bracket {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  Index below = 0;
  Index above = 0;
  std::vector<double> inside{};

  /// Up to `kBlock` rows, `step` apart. It has no branch on the values.
  void add(const Table& table, Index column, Index first, Index step) {
    std::array<double, kBlock> kept;
    Index count = 0;
    Index lower = 0;
    Index higher = 0;
    for (Index row = first; row < std::min(table.rows(), first + kBlock * step); row += step) {
      const double value = kept[count] = table.value(row, column);
      const auto is_lower = static_cast<Index>(value < low);
      count += static_cast<Index>(value <= high) - is_lower;
      lower += is_lower;
      higher += static_cast<Index>(value > high);
    }
    inside.insert(inside.end(), kept.begin(), kept.begin() + count);
    below += lower;
    above += higher;
  }

  double at_rank(Index rank) {
    std::ranges::nth_element(inside, inside.begin() + rank - below);
    return inside[rank - below];
  }

  /// Nothing if the sample has misled.
  std::optional<double> median() {
    const Index count = below + std::ssize(inside) + above;
    if (count == 0) return 0;
    if (2 * std::max(below, above) >= count) return std::nullopt;
    const double upper = at_rank(count / 2);
    if (count % 2 == 1) return upper;
    return std::midpoint(upper, *std::max_element(inside.begin(), inside.begin() + count / 2 - below));
  }
};

Bracket collect(const Table& table, Index column, Index step) {
  Bracket all;
  for (Index row = 0; row < table.rows(); row += kBlock * step) all.add(table, column, row, step);
  return all;
}

Bracket guess(const Table& table, Index column) {
  Bracket sample = collect(table, column, std::lround(std::cbrt(table.rows())));
  const Index middle = std::ssize(sample.inside) / 2;
  const Index margin = std::lround(2 * std::sqrt(sample.inside.size()));  // Four standard deviations.
  return margin >= middle ? Bracket{}
                          : Bracket{sample.at_rank(middle - margin), sample.at_rank(middle + margin)};
}

}  // namespace

std::vector<double> column_medians(const Table& table) {
  const auto shares = in_shares(table.columns, table.values.size(), [&](Index first, Index end) {
    std::vector<Bracket> brackets;
    for (Index j = first; j < end; ++j) brackets.push_back(guess(table, j));
    for (Index row = 0; row < table.rows(); row += kBlock) {
      for (Index j = first; j < end; ++j) brackets[j - first].add(table, j, row, 1);
    }
    std::vector<double> medians;
    for (Index j = first; j < end; ++j) {
      const std::optional<double> found = brackets[j - first].median();
      medians.push_back(found ? *found : collect(table, j, 1).median().value_or(0));
    }
    return medians;
  });
  std::vector<double> medians;
  for (const std::vector<double>& share : shares) medians.append_range(share);
  return medians;
}

}  // namespace greedy
