#include "pursuit/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"

namespace greedy {
namespace {

constexpr Index kQuantileRows = 4096;
constexpr Index kDistanceRows = 512;
/// Values that differ by less are a constant: the reciprocal of their spread would overflow.
constexpr double kLeastSpread = 1e-290;

struct Spread {
  double mean;
  double deviation;
};

/// `moments.shift` is a typical value, about which the sums do not cancel.
Spread measure(Backend& backend, Index rows, reductions::Moments moments) {
  const double largest = backend.reduce(rows, moments).largest;
  if (!std::isfinite(largest)) throw DataError("the range of the data overflows double precision");
  if (largest < kLeastSpread) return {moments.shift, 0};
  moments.scale = 1 / largest;
  const Tally sums = backend.reduce(rows, moments);
  const double mean = sums.first / static_cast<double>(rows);
  const double variance = std::max(sums.second / static_cast<double>(rows) - mean * mean, 0.0);
  return {moments.shift + largest * mean, largest * std::sqrt(variance)};
}

/// One random row from each of `count` equal runs of rows, row-major.
std::vector<double> download_sample(Backend& backend, Matrix<const double> x, Index count,
                                    std::uint64_t seed) {
  std::vector<Index> rows(count);
  for (Index i = 0; i < count; ++i) {
    const Index first = i * x.rows() / count;
    const Index run = (i + 1) * x.rows() / count - first;
    rows[i] = first + static_cast<Index>(uniform(seed, kScalingStep, i) * static_cast<double>(run));
  }
  Scratch<Index> indices(backend);
  const Buffer<double> sample(backend, count, x.columns());
  return download_rows(backend, gather_rows(backend, x, upload(backend, rows, indices), sample));
}

double order_statistic(std::vector<double>& values, Index rank) {
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

double median_squared_distance(const std::vector<double>& sample, const std::vector<double>& scale) {
  const Index features = std::ssize(scale);
  const Index rows = std::ssize(sample) / features;
  const Index step = ceil_div(rows, kDistanceRows);
  std::vector<double> distances;
  for (Index a = 0; a < rows; a += step) {
    for (Index b = 0; b < a; b += step) {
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

TargetScale scale_target(Backend& backend, Vector<const double> y, const Rpsgla& options) {
  const double intercept =
      options.fit_intercept ? measure(backend, y.rows(), {y, download(backend, y.head(1))[0]}).mean : 0;
  const double largest = backend.reduce(y.rows(), reductions::Moments{y, intercept}).largest;
  if (!std::isfinite(largest)) throw DataError("the range of y overflows double precision");
  return {intercept, largest < kLeastSpread ? 1 : std::ldexp(1.0, std::ilogb(largest)),
          options.clip ? options.clip_bound.value_or(largest) : HUGE_VAL};
}

ScaledKernel standardize(Backend& backend, Matrix<const double> x, Kernel kernel, std::uint64_t seed) {
  const Index features = x.columns();
  const Index count = std::min(x.rows(), kQuantileRows);
  const std::vector<double> sample = download_sample(backend, x, count, seed);
  const Index clipped = std::min(ceil_div(count, 100), (count - 1) / 2);

  ScaledKernel scaled = ScaledKernel::unscaled(kernel, features);
  std::vector<double> values(count);
  for (Index k = 0; k < features; ++k) {
    for (Index i = 0; i < count; ++i) values[i] = sample[i * features + k];
    const double median = order_statistic(values, count / 2);
    Spread spread = measure(backend, x.rows(),
                            {.values = x.column(k),
                             .shift = median,
                             .lower = order_statistic(values, clipped),
                             .upper = order_statistic(values, count - 1 - clipped)});
    if (spread.deviation == 0) spread = measure(backend, x.rows(), {x.column(k), median});
    // A homogeneous polynomial spans other functions about another origin, so its features are only scaled.
    if (kernel.family == KernelFamily::polynomial && kernel.offset == 0) {
      spread = {0, std::hypot(spread.mean, spread.deviation)};
    }
    scaled.shift[k] = spread.mean;
    scaled.scale[k] = spread.deviation > kLeastSpread ? 1 / spread.deviation : 0;
  }
  scaled.kernel.gamma = 1 / median_squared_distance(sample, scaled.scale);
  return scaled;
}

}  // namespace greedy
