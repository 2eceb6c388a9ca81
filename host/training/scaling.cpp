#include "training/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "training/rows.hpp"

namespace greedy {
namespace {

constexpr Index kQuantileRows = 4096;
constexpr Index kDistanceRows = 256;

/// `moments.shift` is a typical value, about which the sums do not cancel.
Spread measure(Backend& backend, Index rows, reductions::Moments moments) {
  const double largest = backend.reduce(rows, moments).largest;
  if (!std::isfinite(largest)) throw DataError("the range of the data overflows double precision");
  if (largest < kLeastSpread) return {moments.shift, 0};
  moments.scale = 1 / largest;
  return spread_of(backend.reduce(rows, moments), static_cast<double>(rows), moments.shift, largest);
}

double order_statistic(std::vector<double>& values, Index rank) {
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

struct UsualRange {
  double lower;
  double median;
  double upper;
};

/// From the 1% to the 99% quantile. Sentinel values can be more frequent than that, so the range also ends at
/// a few times that of the middle 80%.
UsualRange usual_range(std::vector<double>& values) {
  constexpr double kFence = 5;
  const Index count = std::ssize(values);
  const double median = order_statistic(values, count / 2);
  // Each pair of quantiles lies beyond the last, so only those ends are searched.
  auto below = values.begin() + count / 2;
  auto above = below;
  const auto without_ends = [&](Index parts) {
    const Index rank = std::min(ceil_div(count, parts), (count - 1) / 2);
    std::nth_element(values.begin(), values.begin() + rank, below);
    std::nth_element(above, values.end() - 1 - rank, values.end());
    below = values.begin() + rank;
    above = values.end() - 1 - rank;
    return std::pair{*below, *above};
  };
  const auto [low, high] = without_ends(10);
  const auto [lower, upper] = without_ends(100);
  const double reach = high > low ? kFence * (high - low) : HUGE_VAL;
  return {std::max(lower, low - reach), median, std::min(upper, high + reach)};
}

double median_squared_distance(const std::vector<double>& sample, const std::vector<double>& scale) {
  const Index features = std::ssize(scale);
  const Index rows = std::ssize(sample) / features;

  std::vector<double> distances;
  for (Index a = 0; a < rows; ++a) {
    for (Index b = 0; b < a; ++b) {
      double squared = 0;
      for (Index k = 0; k < features; ++k) {
        const double gap = (sample[a * features + k] - sample[b * features + k]) * scale[k];
        squared += gap * gap;
      }
      if (squared > 0 && std::isfinite(squared)) distances.push_back(squared);
    }
  }
  return distances.empty() ? 1 : order_statistic(distances, std::ssize(distances) / 2);
}

}  // namespace

Spread spread_of(const Tally& moments, double total_weight, double shift, double unit) {
  const double mean = moments.first / total_weight;
  const double variance = std::max(moments.second / total_weight - mean * mean, 0.0);
  return {shift + unit * mean, unit * std::sqrt(variance)};
}

ScaledKernel scale_features(Backend& backend, Matrix<const double> x, const Kernel& kernel,
                            std::uint64_t seed, RareFeatures rare) {
  const Index features = x.columns();
  const Index count = std::min(x.rows(), kQuantileRows);
  const Buffer<double> sample(backend, count, features);
  import_picked(backend, view_of(backend, x), stratified_positions(x.rows(), count, seed), sample);

  ScaledKernel scaled = ScaledKernel::as_given(kernel, features);
  for (Index k = 0; k < features; ++k) {
    std::vector<double> values = download(backend, sample.column(k));
    const auto [lower, median, upper] = usual_range(values);
    Spread spread =
        measure(backend, x.rows(), {.values = x.column(k), .shift = median, .lower = lower, .upper = upper});
    if (spread.deviation == 0 && rare == RareFeatures::scaled) {
      spread = measure(backend, x.rows(), {x.column(k), median});
    }
    // A homogeneous polynomial spans other functions about another origin, so its features are only scaled.
    if (kernel.family == KernelFamily::polynomial && kernel.offset == 0) {
      spread = {0, std::hypot(spread.mean, spread.deviation)};
    }
    scaled.shift[k] = spread.mean;
    scaled.scale[k] = spread.deviation > kLeastSpread ? 1 / spread.deviation : 0;
  }
  return scaled;
}

ScaledKernel standardize(Backend& backend, Matrix<const double> x, const Kernel& kernel, std::uint64_t seed) {
  ScaledKernel scaled = scale_features(backend, x, kernel, seed);
  const std::vector<double> sample =
      download_picked(backend, x, stratified_positions(x.rows(), std::min(x.rows(), kDistanceRows), seed));
  scaled.kernel.gamma = comparable_gamma(scaled.kernel, 1 / median_squared_distance(sample, scaled.scale));
  return scaled;
}

}  // namespace greedy
