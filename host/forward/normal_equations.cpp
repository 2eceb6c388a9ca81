#include "forward/normal_equations.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {
namespace {

/// In the Newton basis, jitter need only cover rounding.
constexpr double kPreciseJitter = 1e-15;

double largest_diagonal(Backend& backend, Matrix<const double> matrix) {
  return backend.reduce(matrix.rows(), reductions::Diagonal{matrix}).largest;
}

/// Factors what `make` writes to `out`, plus jitter I, which grows until that succeeds. Returns the jitter.
template <class Make>
double factor_with_jitter(Backend& backend, Matrix<double> out, double jitter, Make make) {
  for (int attempt = 0; attempt < 12 && std::isfinite(jitter); ++attempt) {
    make();
    backend.for_each(out.rows(), 1, maps::AddToDiagonal{jitter, out});
    if (backend.cholesky(out)) return jitter;
    jitter *= 10;
  }
  throw DataError("the kernel's normal equations overflow; lower the degree or gamma, or rescale x");
}

}  // namespace

Index tile_rows(const Backend& backend, Index rows, Index columns) {
  const Index row_bytes = columns * kSizeOf<double>;
  const Index wanted = std::max({backend.traits().cache_bytes / 2 / row_bytes, columns, Index{1024}});
  const Index most = std::max<Index>(std::min(wanted, backend.available_bytes() / 4 / row_bytes), 1);
  return ceil_div(rows, ceil_div(rows, most));
}

NormalEquations::NormalEquations(Backend& backend, ScaledKernel kernel, Matrix<const double> centers,
                                 Index outputs, bool precise)
    : backend_(&backend),
      kernel_(std::move(kernel)),
      centers_(clone(backend, centers)),
      precise_(precise),
      among_centers_(backend, centers.rows(), centers.rows()),
      gram_(zeros(backend, centers.rows() + outputs, centers.rows() + outputs)) {
  const EmbeddedPairs<double> embedded(backend, kernel_, centers, centers);
  const auto evaluate = [&] { backend.kernel_block(embedded.pairs(), among_centers_); };
  evaluate();
  if (!precise) return;
  const double size = std::max(largest_diagonal(backend, among_centers_), 1e-200);
  factor_with_jitter(backend, among_centers_, 10 * kPreciseJitter * size, evaluate);
}

void NormalEquations::add(const Sample& sample, double sign) {
  if (sample.rows() > 0)
    add(sample, EmbeddedPairs<double>(*backend_, kernel_, sample.x, centers_).pairs(), sign);
}

void NormalEquations::add(const Sample& sample, const Pairs<double>& embedded, double sign) {
  Backend& backend = *backend_;
  const Index size = centers_.rows();
  const Index height = tile_rows(backend, sample.rows(), gram_.rows());
  const Buffer<double> tiles(backend, height, gram_.rows());
  const Buffer<double> transposed(backend, size, precise_ ? height : 0);
  for (Index first = 0; first < sample.rows(); first += height) {
    const Sample part = sample.row_range(first, std::min(height, sample.rows() - first));
    const Pairs<double> pairs = embedded.row_range(first, part.rows());
    const Matrix<double> tile = tiles.head(part.rows());
    if (precise_) {
      const Matrix<double> basis = transposed.column_range(0, part.rows());
      backend.kernel_block(pairs.transposed(), basis);
      backend.solve_triangular(among_centers_, Transpose::yes, basis);
      copy(backend, view_of(backend, basis).transposed(), view_of(backend, tile.column_range(0, size)));
    } else {
      backend.kernel_block(pairs, tile.column_range(0, size));
    }
    copy(backend, part.y, tile.column_range(size, part.outputs()));
    weigh_rows(backend, part.root_weights, tile);
    backend.gram(tile, sign, 1, gram_);
  }
  weight_ += sign * total_weight(backend, sample);
}

Buffer<double> NormalEquations::solve(double ridge) {
  Backend& backend = *backend_;
  const Index size = centers_.rows();
  const Buffer<double> factor(backend, size, size);
  // Only a polynomial kernel's values exceed 1.
  const double magnitude = std::max(weight_, largest_diagonal(backend, gram_.corner(size)));
  jitter_ = factor_with_jitter(backend, factor, (precise_ ? kPreciseJitter : kJitter) * magnitude, [&] {
    if (!precise_)
      return backend.for_each(size, size, maps::ScaleAndAdd{ridge, among_centers_, gram_, factor});
    copy(backend, gram_.corner(size), factor);
    backend.for_each(size, 1, maps::AddToDiagonal{ridge, factor});
  });

  Buffer<double> coefficients(backend, size, gram_.rows() - size);
  copy(backend, gram_.head(size).column_range(size, coefficients.columns()), coefficients);
  backend.solve_factored(factor, coefficients);
  if (precise_) backend.solve_triangular(among_centers_, Transpose::no, coefficients);
  return coefficients;
}

double NormalEquations::penalty(Matrix<const double> coefficients, double ridge) const {
  const Buffer<double> products = clone(*backend_, coefficients);
  backend_->multiply(Product<double>{
      .a = among_centers_, .b = coefficients, .out = products, .alpha = ridge, .beta = jitter_});
  return backend_->reduce(products.rows(), reductions::Alignment{coefficients, products, products.columns()})
      .first;
}

}  // namespace greedy
