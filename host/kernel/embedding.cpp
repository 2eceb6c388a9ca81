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
    : backend_(backend), kernel_(kernel.kernel), frame_(import_frame(backend, kernel)) {
  if (is_radial(kernel_.family)) {
    const Buffer<double> weights = filled(backend, 1 / static_cast<double>(centers.rows()), centers.rows());
    backend.sweep(centers, weights, frame_.column(middle));
  }
  const auto squared_radius = [&](Matrix<const double> rows) {
    const reductions::SquaredRadius radius{rows, rows.columns(), frame_.column(middle), frame_.column(scale)};
    return argument_rate(kernel_) * backend.reduce(rows.rows(), radius).largest;
  };
  squared_radius_ = squared_radius(centers);
  for (const Matrix<const double>& rows : others) {
    if (rows != centers) squared_radius_ = std::max(squared_radius_, squared_radius(rows));
  }
  choose_form(is_gaussian(kernel_.family) && squared_radius_ <= kLargestExpandedSquaredRadius);
}

Embedding::Embedding(Backend& backend, const ScaledKernel& kernel)
    : backend_(backend), kernel_(kernel.kernel), frame_(import_frame(backend, kernel)) {
  choose_form(/*expand=*/false);
}

Buffer<double> Embedding::import_frame(Backend& backend, const ScaledKernel& kernel) {
  Buffer<double> frame(backend, std::ssize(kernel.scale), Column::count);
  copy(backend, kernel.shift, view_of(backend, frame.column(shift)));
  copy(backend, kernel.shift, view_of(backend, frame.column(middle)));
  copy(backend, kernel.scale, view_of(backend, frame.column(scale)));
  return frame;
}

void Embedding::choose_form(bool expand) {
  form_ = {.family = kernel_.family, .degree = kernel_.degree};
  double factor = std::sqrt(argument_rate(kernel_));
  if (!is_radial(kernel_.family)) {
    form_.pairing = Pairing::inner_product;
  } else if (expand) {
    form_.pairing = Pairing::expansion;
    factor *= std::numbers::sqrt2;
  } else {
    // A power of two scales exactly, so differences of nearby points stay exact too.
    factor = std::ldexp(1.0, std::ilogb(factor));
    form_.rate = argument_rate(kernel_) / factor / factor;
  }
  backend_.for_each(frame_.rows(), 1, maps::Normalize{frame_.column(scale), 0, factor, frame_.column(scale)});
}

double Embedding::largest_polynomial() const {
  return std::pow(std::abs(kernel_.offset) + squared_radius_, kernel_.degree);
}

template <class T>
void Embedding::embed_about(Column origin, Matrix<const double> rows, Matrix<T> points) const {
  const Index features = rows.columns();
  const double half_offset = argument_offset(kernel_) / 2;
  const double half_norm = form_.pairing == Pairing::expansion ? 0.5 : 0;
  const reductions::Embed<T> embed{
      rows, features, frame_.column(origin), frame_.column(scale), half_offset, half_norm, points};
  if (backend_.reduce(rows.rows(), embed).first > 0) {
    throw DataError("the data overflows when it is scaled by the kernel's gamma");
  }
}

template <class T>
Buffer<T> Embedding::embed(Matrix<const double> rows) const {
  if (form_.family == KernelFamily::polynomial && !(largest_polynomial() <= std::numeric_limits<T>::max())) {
    throw DataError(
        fmt::format("the polynomial kernel of degree {} overflows on this data; lower the degree or gamma",
                    kernel_.degree));
  }
  Buffer<T> points(backend_, rows.rows(), rows.columns() + 1);
  embed_about(exact_origin(), rows, points);
  return points;
}

void Embedding::embed_into(Matrix<const double> rows, Matrix<double> points) const {
  embed_about(exact_origin(), rows, points);
}

template Buffer<float> Embedding::embed(Matrix<const double>) const;
template Buffer<double> Embedding::embed(Matrix<const double>) const;

Buffer<float> Embedding::embed_for_screening(Matrix<const double> rows) const {
  Buffer<float> points(backend_, rows.rows(), rows.columns() + 1);
  embed_about(middle, rows, points);
  return points;
}

RoundingBound Embedding::screening_bound() const {
  // The roundings of an argument: its coordinates and biases, and then one per feature.
  const double argument_error = (static_cast<double>(frame_.rows()) + 4) * kSingleRounding;
  // The roundings of a term after its argument: the profile, the weight, and the sum.
  const double term_error = (kLongestSingleSum + 12) * kSingleRounding;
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
      if (is_gaussian(form_.family)) {
        return exponential(argument_error * kFar + gap_error * (2 * std::sqrt(kFar) + gap_error), kFar);
      }
      // The others are functions of t = sqrt(u). Wendland's has a slope of at most degree + 1.
      if (form_.family == KernelFamily::wendland) {
        return {term_error, (kernel_.degree + 1) * (argument_error + gap_error)};
      }
      // The rest fall no faster than 2^-t, and at t = kFar a Matern kernel is under 2^(9 - kFar).
      return exponential(argument_error * kFar + gap_error, kFar - 9);
    }
    case Pairing::inner_product: break;
  }
  if (form_.family == KernelFamily::cosine) return {HUGE_VAL, HUGE_VAL};
  // Squares of the values must stay in range too.
  const double largest = largest_polynomial();
  if (!(largest > 1e-15 && largest < 1e15)) return {HUGE_VAL, HUGE_VAL};
  return {term_error, std::expm1(kernel_.degree * (argument_error + kSingleRounding)) * largest};
}

}  // namespace greedy
