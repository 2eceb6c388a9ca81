#include "forward/screening.hpp"

#include <algorithm>
#include <cmath>

#include "backend/transfer.hpp"

namespace greedy {
namespace {

constexpr Index kMostRows = 8192;
/// For all outputs together.
constexpr double kMostOperations = 3e10;

}  // namespace

std::vector<Index> screen_features(Backend& backend, const Sample& sample, const ScaledKernel& standard) {
  const Index features = standard.features();
  const Index size = features + 1;
  const double pairs = std::pow(size, 2);
  const auto affordable = static_cast<Index>(kMostOperations / pairs / static_cast<double>(sample.outputs()));
  const Sample rows = sample.head(std::min(kMostRows, affordable));
  const double bytes = buffer_bytes<double>(4 * rows.rows() + size, size);
  if (rows.rows() < std::min<Index>(sample.rows(), 1000) ||
      bytes > static_cast<double>(backend.available_bytes()))
    return {};

  const Buffer<double> z(backend, rows.rows(), size);
  map_to_coordinates(backend, standard, rows.x, z.column_range(0, features));
  fill(backend, z.column(features), 1);
  const auto square = [&](Matrix<double> values) {
    backend.for_each(values.rows(), size, maps::MultiplyEntries{values, values});
  };
  const Buffer<double> z_squared = clone(backend, z);
  square(z_squared);
  const Buffer<double> products(backend, size, size);
  const auto inner_products = [&](Matrix<const double> a, Matrix<const double> b) {
    backend.multiply(Product<double>{a, b, products, Transpose::yes});
    return download_rows(backend, products);
  };

  // Over its sum of squares, a squared sum is about chi-squared by chance, and the largest of n about 2 log
  // n.
  const double threshold = 2 * std::log(pairs * static_cast<double>(rows.outputs()));
  std::vector<Index> found;
  for (Index output = 0; output < rows.outputs(); ++output) {
    const Buffer<double> terms = clone(backend, z);
    weigh_rows(backend, rows.y.column(output), terms);
    const std::vector<double> sums = inner_products(terms, z);
    square(terms);
    const std::vector<double> squares = inner_products(terms, z_squared);
    for (Index i = 0; i < features * size; ++i) {
      if (sums[i] * sums[i] > threshold * squares[i]) found.push_back(i / size);
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
  }
  return found;
}

}  // namespace greedy
