#include "kernel/embedding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"

namespace greedy {
namespace {

/// |x|^2 + |z|^2 - 2 <x, z> cancels, and its error grows with the squared radius. Up to here it stays
/// within a small multiple of the rounding of the exponential itself.
constexpr double kLargestExpandedSquaredRadius = 16;

constexpr double kSingleRounding = std::numeric_limits<float>::epsilon() / 2;

}  // namespace

Embedding::Embedding(Backend& backend, const ScaledKernel& kernel, Matrix<const double> centers,
                     std::initializer_list<Matrix<const double>> others)
    : backend_(backend),
      kernel_(kernel.kernel),
      frame_(backend, centers.columns(), Column::count),
      form_{.family = kernel_.family, .degree = kernel_.degree} {
  const Index features = centers.columns();
  const bool radial = kernel_.family != KernelFamily::polynomial;
  const auto store = [&](Column column, View values) {
    copy(backend, values, view_of(backend, frame_.column(column)));
  };
  store(shift, kernel.shift);
  store(scale, kernel.scale);
  if (radial) {
    const Buffer<double> weights(backend, centers.rows());
    fill(backend, weights, 1 / static_cast<double>(centers.rows()));
    backend.sweep(centers, weights, frame_.column(middle));
  } else {
    store(middle, kernel.shift);
  }

  const auto squared_radius = [&](Matrix<const double> rows) {
    const reductions::SquaredRadius radius{rows, features, frame_.column(middle), frame_.column(scale)};
    return backend.reduce(rows.rows(), radius).largest;
  };
  const double rate = kernel_.gamma.value() * (radial ? std::numbers::log2e : 1);
  squared_radius_ = squared_radius(centers);
  for (const Matrix<const double>& rows : others) {
    if (rows != centers) squared_radius_ = std::max(squared_radius_, squared_radius(rows));
  }
  squared_radius_ *= rate;

  double factor = std::sqrt(rate);
  if (!radial) {
    form_.pairing = Pairing::inner_product;
  } else if (squared_radius_ <= kLargestExpandedSquaredRadius) {
    form_.pairing = Pairing::expansion;
    factor *= std::numbers::sqrt2;
  } else {
    // A power of two scales exactly, so differences of nearby points stay exact too.
    factor = std::ldexp(1.0, std::ilogb(factor));
    form_.rate = rate / factor / factor;
  }
  backend.for_each(features, 1, maps::Normalize{frame_.column(scale), 0, factor, frame_.column(scale)});
}

double Embedding::largest_polynomial() const {
  return std::pow(std::abs(kernel_.offset) + squared_radius_, kernel_.degree);
}

template <class T>
Buffer<T> Embedding::embed_about(Column origin, Matrix<const double> rows) const {
  const Index features = rows.columns();
  const double half_offset = form_.pairing == Pairing::inner_product ? kernel_.offset / 2 : 0;
  const double half_norm = form_.pairing == Pairing::expansion ? 0.5 : 0;
  Buffer<T> points(backend_, rows.rows(), features + 1);
  const reductions::Embed<T> embed{
      rows, features, frame_.column(origin), frame_.column(scale), half_offset, half_norm, points};
  if (backend_.reduce(rows.rows(), embed).first > 0) {
    throw DataError("the data overflows when it is scaled by the kernel's gamma");
  }
  return points;
}

template <class T>
Buffer<T> Embedding::embed(Matrix<const double> rows) const {
  if (form_.family == KernelFamily::polynomial && !(largest_polynomial() <= std::numeric_limits<T>::max())) {
    throw DataError(
        fmt::format("the polynomial kernel of degree {} overflows on this data; lower the degree or gamma",
                    kernel_.degree));
  }
  return embed_about<T>(form_.pairing == Pairing::expansion ? middle : shift, rows);
}

template Buffer<float> Embedding::embed(Matrix<const double>) const;
template Buffer<double> Embedding::embed(Matrix<const double>) const;

Buffer<float> Embedding::embed_for_screening(Matrix<const double> rows) const {
  return embed_about<float>(middle, rows);
}

RoundingBound Embedding::screening_bound() const {
  // The roundings of an argument: its coordinates and biases, and then one per feature.
  const double argument_error = (static_cast<double>(frame_.rows()) + 4) * kSingleRounding;
  // The roundings of a term after its argument: the profile, the weight, and the sum.
  const double term_error = (kLongestSingleSum + 8) * kSingleRounding;
  const auto exponential = [&](double exponent_error, double ignored_exponent) {
    return RoundingBound{std::exp2(exponent_error) - 1 + term_error, std::exp2(1 - ignored_exponent)};
  };

  switch (form_.pairing) {
    case Pairing::expansion:  // No partial sum exceeds (|x| + |z|)^2.
      return exponential(argument_error * 4 * squared_radius_, kUnderflowExponent<float>);
    case Pairing::difference: {
      // Rounding moves x - z by at most `gap_error`. Values under 2^-kFar are charged to the absolute term.
      constexpr double kFar = 48;
      const double gap_error = 2 * kSingleRounding * std::sqrt(squared_radius_);
      return exponential(argument_error * kFar + gap_error * (2 * std::sqrt(kFar) + gap_error), kFar);
    }
    case Pairing::inner_product: break;
  }
  // Squares of the values must stay in range too.
  const double largest = largest_polynomial();
  if (!(largest > 1e-15 && largest < 1e15)) return {HUGE_VAL, HUGE_VAL};
  return {term_error, std::expm1(kernel_.degree * (argument_error + kSingleRounding)) * largest};
}

}  // namespace greedy
