#include "table/suspects.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace greedy {
namespace {

/// The least of the values that a gap of several times the others' range parts from them, or infinity. At
/// most about a fifth are that far.
template <class Value>
double least_far_value(Index count, Value value_at) {
  constexpr double kGap = 3;
  constexpr Index kSample = 5000;
  std::vector<double> sample;
  for (Index i = 0; i < count; i += count / kSample + 1) sample.push_back(value_at(i));
  const auto at_rank = [&](Index rank) {
    std::ranges::nth_element(sample, sample.begin() + rank);
    return sample[rank];
  };
  const double low = at_rank(std::ssize(sample) / 5);
  const double high = at_rank(std::ssize(sample) - 1 - std::ssize(sample) / 5);

  // Only the greatest value that cannot be far, and those above it, need sorting.
  std::vector<double> top;
  double highest_near = high;
  for (Index i = 0; i < count; ++i) {
    const double value = value_at(i);
    if (value <= highest_near) continue;
    value - high > kGap*(high - low) ? top.push_back(value) : void(highest_near = value);
  }
  top.push_back(highest_near);
  std::ranges::sort(top);
  const auto last_near = std::ranges::adjacent_find(
      top, [&](double near, double far) { return near > low && far - near > kGap * (near - low); });
  return last_near == top.end() ? HUGE_VAL : last_near[1];
}

}  // namespace

void report_possible_header(const Table& table, const Notify& notify) {
  if (!table.names.empty() || table.format != TableFormat::delimited) return;
  // pandas names columns by their numbers, after an empty name for its index.
  const Index first = std::isnan(table.value(0, 0)) ? 1 : 0;
  bool counts = table.columns > 1;
  for (Index j = first; j < table.columns; ++j)
    counts = counts && table.value(0, j) == static_cast<double>(j - first);
  if (counts || (!table.words.empty() && table.words[0].cell < table.columns)) {
    notify(fmt::format("{}: line {} is read as data; if it is a header, give --header", table.source,
                       table.lines[0]));
  }
}

void report_far_targets(const Table& table, const std::vector<Index>& targets, const Numbers& y,
                        const Notify& notify) {
  constexpr Index kLeastRows = 20;
  constexpr std::size_t kLinesShown = 5;
  for (Index k = 0; k < y.columns && y.rows() >= kLeastRows; ++k) {
    const auto target = [&](Index row) { return y.values[row * y.columns + k]; };
    const auto far_from = [&](double sign) {
      return sign * least_far_value(y.rows(), [&](Index row) { return sign * target(row); });
    };
    const double above = far_from(1);
    const double below = far_from(-1);
    if (std::isinf(above) && std::isinf(below)) continue;
    std::vector<Index> lines;
    double example = 0;
    for (Index row = 0; row < y.rows(); ++row) {
      if (target(row) < above && target(row) > below) continue;
      if (lines.empty()) example = target(row);
      lines.push_back(table.lines[row]);
    }
    notify(fmt::format(
        "{0}: {1} is far from all the rest in {2} of {3} rows ({4} {5}{6}). If {7} marks a missing value, "
        "give --missing {7}; otherwise consider --loss huber",
        table.source, table.column_label(targets[k]), lines.size(), y.rows(), table.row_noun(),
        fmt::join(std::span(lines).first(std::min(lines.size(), kLinesShown)), ", "),
        lines.size() > kLinesShown ? ", ..." : "", example));
  }
}

}  // namespace greedy
