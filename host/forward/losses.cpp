#include "forward/losses.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/transfer.hpp"
#include "forward/normal_equations.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {
namespace {

/// Turns the gradient in the entries of K(x, z) into gradients in the points.
class ChainRule {
 public:
  ChainRule(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x, Matrix<const double> z)
      : backend_(backend),
        embedded_(backend, kernel, x, z),
        radial_(is_radial(kernel.kernel.family)),
        factor_((radial_ ? 2 : 1) * argument_rate(kernel.kernel)),
        x_(with_ones(x)),
        z_(with_ones(z)),
        x_sums_(backend, x.rows(), x_.columns()),
        z_sums_(zeros(backend, z.rows(), z_.columns())) {}

  [[nodiscard]] const Pairs<double>& pairs() const { return embedded_.pairs(); }

  /// Takes, and destroys, the gradient in the rows of K from `first` on.
  void take(Index first, Matrix<double> entries) {
    const Index rows = entries.rows();
    backend_.scale_by_slopes(pairs().row_range(first, rows), entries);
    backend_.multiply(Product<double>{entries, z_, x_sums_.row_range(first, rows)});
    backend_.multiply(Product<double>{entries, x_.row_range(first, rows), z_sums_, Transpose::yes, 1, 1});
  }

  /// Once all rows have been taken.
  void add_to(double scale, Matrix<double> x_gradient, Matrix<double> z_gradient) const {
    const Index dimensions = x_gradient.columns();
    backend_.for_each(x_.rows(), dimensions,
                      maps::AddPull{x_sums_, x_, dimensions, radial_, scale * factor_, x_gradient});
    backend_.for_each(z_.rows(), dimensions,
                      maps::AddPull{z_sums_, z_, dimensions, radial_, scale * factor_, z_gradient});
  }

 private:
  [[nodiscard]] Buffer<double> with_ones(Matrix<const double> points) const {
    Buffer<double> extended(backend_, points.rows(), points.columns() + 1);
    copy(backend_, points, extended.column_range(0, points.columns()));
    fill(backend_, extended.column(points.columns()), 1);
    return extended;
  }

  Backend& backend_;
  EmbeddedPairs<double> embedded_;
  bool radial_;
  double factor_;
  Buffer<double> x_;
  Buffer<double> z_;
  Buffer<double> x_sums_;
  Buffer<double> z_sums_;
};

/// out = alpha a b' + beta out
void add_outer(Backend& backend, double alpha, Matrix<const double> a, Matrix<const double> b, double beta,
               Matrix<double> out) {
  backend.multiply(Product<double>{a, b, out, Transpose::no, alpha, beta, Transpose::yes});
}

/// out = (R'R)^-1. A block of its columns depends, from the diagonal down, only on the trailing part of R.
void invert_factored(Backend& backend, Matrix<const double> factor, Matrix<double> out) {
  const Index size = out.rows();
  // A GPU solves for all columns in the time of a few.
  const Index width =
      backend.traits().memory == Memory::device ? size : std::max<Index>(ceil_div(size, 6), 48);
  for (Index first = 0; first < size; first += width) {
    const Matrix<const double> trailing =
        factor.row_range(first, size - first).column_range(first, size - first);
    const Matrix<double> panel =
        out.row_range(first, size - first).column_range(first, std::min(width, size - first));
    backend.for_each(panel.rows(), panel.columns(), maps::IdentityColumns{0, panel});
    backend.solve_factored(trailing, panel);
    const Index below = panel.rows() - panel.columns();
    copy(backend, view_of(backend, panel.row_range(panel.columns(), below)).transposed(),
         view_of(backend, out.row_range(first, panel.columns()).column_range(size - below, below)));
  }
}

/// A Gaussian process on some rows, with the covariance A = D K D + ridge I of its weighted targets D y.
class Process {
 public:
  Process(Backend& backend, const ScaledKernel& kernel, const Sample& sample)
      : backend_(backend),
        sample_(sample),
        chain_(backend, kernel, sample.x, sample.x),
        factor_(backend, sample.rows(), sample.rows()),
        whitened_(clone(backend, sample.y)) {}

  /// Returns whether A is positive definite.
  bool factor(double ridge) {
    backend_.kernel_block(chain_.pairs(), factor_);
    weigh_both_sides(factor_);
    backend_.for_each(sample_.rows(), 1, maps::AddToDiagonal{ridge, factor_});
    if (!backend_.cholesky(factor_)) return false;
    weigh_rows(backend_, sample_.root_weights, whitened_);
    backend_.solve_triangular(factor_, Transpose::yes, whitened_);
    return true;
  }

  /// y' A^-1 y
  [[nodiscard]] double misfit() const { return squared_norm(backend_, whitened_); }
  [[nodiscard]] double log_determinant() const {
    return 2 * backend_.reduce(sample_.rows(), reductions::Diagonal{factor_}).first;
  }

  /// Writes the gradient of a weighted sum of those two in the rows, and returns it in the ridge.
  double differentiate(double misfit_weight, double determinant_weight, Matrix<double> gradient) {
    // In A they are -alpha alpha', with alpha = A^-1 y, and A^-1.
    const Buffer<double> entries(backend_, sample_.rows(), sample_.rows());
    invert_factored(backend_, factor_, entries);
    backend_.solve_triangular(factor_, Transpose::no, whitened_);
    add_outer(backend_, -misfit_weight, whitened_, whitened_, determinant_weight, entries);
    const double trace = backend_.reduce(sample_.rows(), reductions::Diagonal{entries}).second;
    weigh_both_sides(entries);
    chain_.take(0, entries);
    fill(backend_, gradient, 0);
    chain_.add_to(1, gradient, gradient);
    return trace;
  }

 private:
  void weigh_both_sides(Matrix<double> matrix) const {
    if (sample_.weighted())
      backend_.for_each(matrix.rows(), matrix.columns(),
                        maps::MultiplyRowsAndColumns{sample_.root_weights, matrix});
  }

  Backend& backend_;
  Sample sample_;
  ChainRule chain_;
  Buffer<double> factor_;
  Buffer<double> whitened_;
};

}  // namespace

PilotLoss ridge_loss(Backend& backend, const Kernel& kernel, const Sample& sample,
                     Matrix<const double> centers, double ridge, Matrix<double> gradient) {
  const ScaledKernel plain = ScaledKernel::as_given(kernel, centers.columns());
  NormalEquations equations(backend, plain, centers, sample.outputs(), /*precise=*/false);
  ChainRule through_rows(backend, plain, sample.x, centers);
  equations.add(sample, through_rows.pairs());
  Buffer<double> a = equations.solve(ridge);

  const Buffer<double> residual(backend, sample.rows(), sample.outputs());
  Buffer<double> values(backend, sample.rows(), sample.outputs());
  multiply_by_kernel(backend, through_rows.pairs(), a, values);
  backend.for_each(sample.rows(), sample.outputs(), maps::ScaleAndAdd{-1, values, sample.y, residual});
  weigh_rows(backend, sample.root_weights, residual);
  const double objective = squared_norm(backend, residual) + equations.penalty(a, ridge);
  weigh_rows(backend, sample.root_weights, residual);

  // The objective's gradient is -2 (weights r) a' in K, and ridge a a' in Kcc.
  const Matrix<double> center_gradient = gradient.row_range(sample.rows(), centers.rows());
  fill(backend, gradient, 0);
  const Index height = tile_rows(backend, sample.rows(), centers.rows());
  const Buffer<double> tiles(backend, std::max(height, centers.rows()), centers.rows());
  for (Index first = 0; first < sample.rows(); first += height) {
    const Matrix<double> tile = tiles.head(std::min(height, sample.rows() - first));
    add_outer(backend, -2, residual.row_range(first, tile.rows()), a, 0, tile);
    through_rows.take(first, tile);
  }
  through_rows.add_to(1 / objective, gradient.head(sample.rows()), center_gradient);

  ChainRule through_centers(backend, plain, centers, centers);
  add_outer(backend, ridge, a, a, 0, tiles.head(centers.rows()));
  through_centers.take(0, tiles.head(centers.rows()));
  through_centers.add_to(1 / objective, center_gradient, center_gradient);
  return {std::log(objective), 0, std::move(a), std::move(values)};
}

PilotLoss evidence_loss(Backend& backend, const Kernel& kernel, const Sample& sample, Index blocks,
                        double ridge, Matrix<double> gradient) {
  const ScaledKernel plain = ScaledKernel::as_given(kernel, sample.x.columns());
  const auto rows = static_cast<double>(sample.rows());
  const auto part = [&](const auto& all, Index block) {
    const Index first = sample.rows() * block / blocks;
    return all.row_range(first, sample.rows() * (block + 1) / blocks - first);
  };
  std::vector<Process> processes;
  double misfit = 0;
  double log_determinant = 0;
  for (Index block = 0; block < blocks; ++block) {
    Process& process = processes.emplace_back(backend, plain, part(sample, block));
    if (!process.factor(ridge)) return {HUGE_VAL};
    misfit += process.misfit();
    log_determinant += process.log_determinant();
  }
  PilotLoss loss{std::log(misfit) + log_determinant / rows};
  for (Index block = 0; block < blocks && gradient.rows() > 0; ++block) {
    loss.log_ridge_gradient +=
        ridge * processes[block].differentiate(1 / misfit, 1 / rows, part(gradient, block));
  }
  return loss;
}

}  // namespace greedy
