#include "forward/deformation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "backend/transfer.hpp"

namespace greedy {
namespace {

/// One search changes a scale by at most exp(4), and the ridge by exp(24).
constexpr double kLargestLogScale = 4;
constexpr double kLargestLogRidge = 24;
/// L-BFGS starts with a step of length 1, and works best if all parameters matter about equally.
constexpr double kMixingUnit = 0.3;
constexpr double kMoveUnit = 0.05;
constexpr double kLogRidgeUnit = 3;

double bounded(double value, double bound) { return bound * std::tanh(value / bound); }
double bounded_slope(double value, double bound) { return std::pow(std::cosh(value / bound), -2); }

Index count_parameters(Shape shape, Index dimensions) {
  if (shape == Shape::fixed || shape == Shape::width) return shape == Shape::width ? 1 : 0;
  return shape == Shape::diagonal ? dimensions : dimensions * dimensions;
}

Buffer<double> product(Backend& backend, Matrix<const double> a, Matrix<const double> b) {
  Buffer<double> out(backend, a.rows(), b.columns());
  backend.multiply(Product<double>{a, b, out});
  return out;
}

}  // namespace

Deformation::Deformation(Backend& backend, const Candidate& start, const Sample& sample, Freedom freedom)
    : backend_(backend),
      start_(start),
      sample_(sample),
      freedom_(freedom),
      shape_size_(count_parameters(freedom.shape, start.kernel.dimensions())),
      move_size_(freedom.centers ? start.size() * start.kernel.dimensions() : 0),
      unmapped_(backend, sample.rows() + start.size(), start.kernel.dimensions()),
      unmoved_(backend, start.size(), unmapped_.columns()),
      points_(backend, unmapped_.rows(), unmapped_.columns()),
      gradient_(backend, unmapped_.rows(), unmapped_.columns()) {
  // A center sees about 1 / n of the rows, and moves in kernel widths.
  const double gamma = start.kernel.kernel.gamma.value() / comparable_gamma(start.kernel.kernel, 1);
  move_unit_ = kMoveUnit * std::sqrt(static_cast<double>(start.size()) / gamma);
  map_to_coordinates(backend, start.kernel, sample.x, unmapped_.head(sample.rows()));
  if (start.size() == 0) return;
  map_to_coordinates(backend, start.kernel, import_rows(backend, start.centers, sample.x.columns()),
                     unmoved_);
  copy(backend, unmoved_, unmapped_.row_range(sample.rows(), start.size()));
  if (freedom.centers && !start.kernel.metric.empty()) prepare_moves();
}

// Centers are stored as features, so a move goes through the metric's pseudoinverse. That is damped, or
// centers would fly off along the directions that the metric ignores.
void Deformation::prepare_moves() {
  const Buffer<double> metric = import_rows(backend_, start_.kernel.metric, dimensions());
  const Buffer<double> factor(backend_, dimensions(), dimensions());
  backend_.multiply(Product<double>{metric, metric, factor, Transpose::yes});
  const double largest = backend_.reduce(dimensions(), reductions::Diagonal{factor}).largest;
  backend_.for_each(dimensions(), 1, maps::AddToDiagonal{1e-3 * largest, factor});
  to_features_ = import_view(backend_, view_of(backend_, metric).transposed());
  if (backend_.cholesky(factor)) {
    backend_.solve_factored(factor, to_features_);
  } else {
    fill(backend_, to_features_, 0);
  }
  to_coordinates_ = product(backend_, to_features_, metric);
}

std::vector<double> Deformation::map() const {
  if (freedom_.shape == Shape::full) {
    std::vector<double> matrix(shape_size_);
    for (Index i = 0; i < shape_size_; ++i)
      matrix[i] = kMixingUnit * parameters_[i] + (i % (dimensions() + 1) == 0 ? 1 : 0);
    return matrix;
  }
  std::vector<double> diagonal(dimensions(), 1);
  for (Index k = 0; shape_size_ > 0 && k < dimensions(); ++k) {
    diagonal[k] = std::exp(bounded(parameters_[k % shape_size_], kLargestLogScale));
  }
  return diagonal;
}

void Deformation::apply_map(Matrix<const double> points, Transpose transpose, Matrix<double> out) const {
  const std::vector<double> entries = map();
  if (freedom_.shape == Shape::full) {
    return backend_.multiply(Product<double>{.a = points,
                                             .b = import_rows(backend_, entries, dimensions()),
                                             .out = out,
                                             .transpose_b = transpose});
  }
  backend_.for_each(
      out.rows(), out.columns(),
      maps::Standardize{points, zeros(backend_, dimensions()), import_view(backend_, entries), out});
}

Buffer<double> Deformation::moves() const {
  Buffer<double> steps =
      import_rows(backend_, std::span(parameters_).subspan(shape_size_, move_size_), dimensions());
  backend_.for_each(steps.rows(), steps.columns(), maps::Normalize{steps, 0, move_unit_, steps});
  return steps;
}

void Deformation::set(std::span<const double> parameters) {
  parameters_.assign_range(parameters);
  if (move_size_ > 0) {
    const Buffer<double> steps =
        to_coordinates_.rows() > 0 ? product(backend_, moves(), to_coordinates_) : moves();
    backend_.for_each(
        start_.size(), dimensions(),
        maps::ScaleAndAdd{1, steps, unmoved_, unmapped_.row_range(sample_.rows(), start_.size())});
  }
  apply_map(unmapped_, Transpose::no, points_);
}

double Deformation::ridge() const {
  return start_.ridge *
         (freedom_.ridge ? std::exp(bounded(kLogRidgeUnit * parameters_.back(), kLargestLogRidge)) : 1);
}

void Deformation::pull_back(double log_ridge_gradient, std::span<double> gradient) const {
  if (freedom_.ridge) {
    gradient.back() = log_ridge_gradient * kLogRidgeUnit *
                      bounded_slope(kLogRidgeUnit * parameters_.back(), kLargestLogRidge);
  }
  if (move_size_ > 0) {
    Buffer<double> along(backend_, start_.size(), dimensions());
    apply_map(gradient_.row_range(sample_.rows(), start_.size()), Transpose::yes, along);
    if (to_coordinates_.rows() > 0) along = product(backend_, along, to_coordinates_);  // It is symmetric.
    std::ranges::transform(download_rows(backend_, along), &gradient[shape_size_],
                           [&](double value) { return move_unit_ * value; });
  }
  if (freedom_.shape == Shape::full) {
    const Buffer<double> in_map(backend_, dimensions(), dimensions());
    backend_.multiply(Product<double>{unmapped_, gradient_, in_map, Transpose::yes, kMixingUnit});
    std::ranges::copy(download_rows(backend_, in_map), gradient.begin());
  } else if (shape_size_ > 0) {
    // A logarithm's gradient is the sum, over its coordinates, of value times gradient.
    const Buffer<double> ones = filled(backend_, 1, points_.rows());
    const Buffer<double> sums(backend_, dimensions());
    backend_.for_each(points_.rows(), dimensions(), maps::MultiplyEntries{points_, gradient_});
    backend_.sweep(gradient_, ones, sums);
    std::fill_n(gradient.begin(), shape_size_, 0.0);
    for (Index k = 0; const double sum : download(backend_, sums)) {
      gradient[k] += sum * bounded_slope(parameters_[k], kLargestLogScale);
      k = (k + 1) % shape_size_;
    }
  }
}

Candidate Deformation::candidate() const {
  Candidate moved = start_;
  moved.ridge = ridge();
  ScaledKernel& kernel = moved.kernel;
  if (move_size_ > 0) {
    const std::vector<double> steps =
        download_rows(backend_, to_features_.rows() > 0 ? product(backend_, moves(), to_features_) : moves());
    for (std::size_t i = 0; i < steps.size(); ++i) {
      if (const double scale = kernel.scale[i % kernel.features()]; scale != 0)
        moved.centers[i] += steps[i] / scale;
    }
    if (moved.centers != start_.centers) std::ranges::fill(moved.sources, kMovedCenter);
  }

  const std::vector<double> entries = map();
  if (freedom_.shape == Shape::width) {
    kernel = kernel.with_gamma_times(entries[0] * entries[0]);
  } else if (freedom_.shape == Shape::full) {
    kernel.metric =
        download_rows(backend_, product(backend_, import_rows(backend_, kernel.metric, dimensions()),
                                        import_rows(backend_, entries, dimensions())));
  } else {
    std::vector<double>& scales = kernel.metric.empty() ? kernel.scale : kernel.metric;
    for (std::size_t i = 0; i < scales.size(); ++i) scales[i] *= entries[i % dimensions()];
  }
  return moved;
}

}  // namespace greedy
