#include "forward/forward_selection.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "backend/transfer.hpp"
#include "forward/judge.hpp"
#include "forward/normal_equations.hpp"
#include "training/distinct_rows.hpp"

namespace greedy {
namespace {

/// An atom with less than this fraction of its squared norm outside the span is lost in rounding.
constexpr double kLeastInterpolationNovelty = 1e-13;

}  // namespace

ForwardSelection::ForwardSelection(Backend& backend, const Sample& sample, const Candidate& start,
                                   std::optional<Matrix<const double>> given_centers, Index capacity,
                                   std::uint64_t seed)
    : backend_(backend),
      sample_(sample),
      kernel_(start.kernel),
      ridge_(start.ridge),
      interpolates_(start.precise && !given_centers),
      draws_rows_(!given_centers),
      seed_(seed),
      weight_(total_weight(backend, sample)),
      start_centers_(import_rows(backend, start.centers, sample.x.columns())),
      embedded_(backend, kernel_, sample.x,
                start.size() > 0 ? start_centers_ : given_centers.value_or(sample.x)),
      source_(given_centers ? Source{*given_centers, embedded_.pairs().z}
                            : Source{sample.x, embedded_.pairs().x}),
      available_(mark_distinct_rows(backend, source_.rows)),
      target_(clone(backend, sample.y)),
      values_(backend, sample.rows(), sample.outputs()),
      residual_(backend, sample.rows(), sample.outputs()),
      columns_(backend, sample.rows(), capacity),
      points_(backend, capacity, source_.points.columns()),
      factor_(backend, capacity, capacity),
      coordinates_(backend, capacity, sample.outputs()),
      pool_columns_(backend),
      indices_(backend) {
  weigh_rows(backend, sample.root_weights, target_);
  objectives_ = {squared_norm(backend, target_)};
  for (Index first = 0; first < start.size(); first += kLargestPool) {
    std::vector<Index> pool(std::min(kLargestPool, start.size() - first));
    std::ranges::iota(pool, first);
    for (const Index center : admit({start_centers_, embedded_.pairs().z}, pool, std::ssize(pool))) {
      sources_.push_back(start.sources[center]);
    }
  }
  refresh_fit();
}

Index ForwardSelection::step(Index count) {
  // Interpolation needs no products over all rows to score its pool, so it can afford a larger one.
  const Index wanted = std::max<Index>((interpolates_ ? 32 : 4) * count, 64);
  const std::vector<Index> pool = draw_pool(std::max(std::min(wanted, kLargestPool), count));
  if (pool.empty()) return 0;
  const std::vector<Index> chosen = admit(source_, pool, count);
  sources_.append_range(chosen);
  // If the pool ran dry, the rest of it lies in the span, and always will.
  const std::vector<Index>& spent = std::ssize(chosen) < count ? pool : chosen;
  backend_.for_each(std::ssize(spent), 1, maps::ZeroRows{upload(backend_, spent, indices_), available_});
  refresh_fit();
  return std::ssize(chosen);
}

std::vector<Index> ForwardSelection::draw_pool(Index size) {
  size = std::min(size, available_.rows());
  const Buffer<double> keys(backend_, available_.rows());
  const Buffer<double> top_keys(backend_, size);
  backend_.for_each(
      keys.rows(), 1,
      maps::SamplingKey{residual_, draws_rows_ ? residual_.columns() : 0, available_, seed_, steps_++, keys});
  const Vector<Index> rows = indices_.shape(size);
  backend_.top(keys, rows, top_keys);
  std::vector<Index> pool = download(backend_, rows);
  pool.resize(size - std::ranges::count(download(backend_, top_keys), maps::kUnavailable));
  return pool;
}

void ForwardSelection::correlate(Matrix<const double> points, Matrix<double> cross, Matrix<double> gram,
                                 Matrix<double> moments) {
  const KernelForm& form = embedded_.pairs().form;
  backend_.kernel_block({form, points, points}, gram);
  if (size() > 0) backend_.kernel_block({form, points_.head(size()), points}, cross);
  if (interpolates_) return;

  const Matrix<double> block = pool_columns_.shape(sample_.rows(), points.rows());
  backend_.kernel_block({form, embedded_.pairs().x, points}, block);
  weigh_rows(backend_, sample_.root_weights, block);
  backend_.gram(block, 1, ridge_, gram);
  if (size() > 0)
    backend_.multiply(
        Product<double>{columns_.column_range(0, size()), block, cross, Transpose::yes, 1, ridge_});
  backend_.multiply(Product<double>{block, target_, moments, Transpose::yes});
}

std::vector<Index> ForwardSelection::admit(const Source& source, std::span<const Index> pool, Index count) {
  const Index known = size();
  const Index pool_size = std::ssize(pool);
  const Buffer<double> points(backend_, pool_size, points_.columns());
  const Buffer<double> cross(backend_, known, pool_size);
  const Buffer<double> gram(backend_, pool_size, pool_size);
  const Buffer<double> moments(backend_, pool_size, sample_.outputs());
  const Vector<const Index> pool_rows = upload(backend_, pool, indices_);
  gather_rows(backend_, source.points, pool_rows, points);
  if (interpolates_) gather_rows(backend_, sample_.y, pool_rows, moments);
  correlate(points, cross, gram, moments);

  const double largest = backend_.reduce(pool_size, reductions::Diagonal{gram}).largest;
  const double jitter = interpolates_ ? 0 : kJitter * std::max(weight_, largest);
  backend_.for_each(pool_size, 1, maps::AddToDiagonal{jitter, gram});
  // What the kernel has far below the ridge cannot change the fit.
  const double floor =
      interpolates_ ? std::max(kLeastInterpolationNovelty * largest, ridge_ / 100) : 4 * jitter;
  if (known > 0) {
    backend_.solve_triangular(factor_.corner(known), Transpose::yes, cross);
    backend_.gram(cross, -1, 1, gram);
    backend_.multiply(Product<double>{cross, coordinates_.head(known), moments, Transpose::yes, -1, 1});
  }
  std::vector<double> lower(pool_size * pool_size);
  copy(backend_, view_of(backend_, gram), column_major(lower.data(), pool_size, pool_size));
  const Pivots pivots = choose_pivots({std::move(lower), download_rows(backend_, moments), floor}, count,
                                      interpolates_ ? Pivoting::residual : Pivoting::gain);
  const Index added = std::ssize(pivots.atoms);
  if (added == 0) return {};

  // R gains the columns [cross; new rows] of the chosen atoms.
  const Vector<const Index> atoms = upload(backend_, pivots.atoms, indices_);
  const Matrix<double> panel = factor_.column_range(known, added);
  backend_.for_each(known, added, maps::GatherColumns{cross, atoms, panel});
  backend_.for_each(added, added,
                    maps::GatherColumns{import_rows(backend_, pivots.factor, pool_size), atoms,
                                        panel.row_range(known, added)});
  copy(backend_, row_major(pivots.coordinates.data(), added, sample_.outputs()),
       view_of(backend_, coordinates_.row_range(known, added)));
  const Matrix<double> new_points = gather_rows(backend_, points, atoms, points_.row_range(known, added));
  backend_.kernel_block({embedded_.pairs().form, embedded_.pairs().x, new_points},
                        columns_.column_range(known, added));
  weigh_rows(backend_, sample_.root_weights, columns_.column_range(known, added));

  std::vector<Index> chosen;
  for (Index i = 0; i < added; ++i) {
    chosen.push_back(pool[pivots.atoms[i]]);
    const double* along = &pivots.coordinates[i * sample_.outputs()];
    objectives_.push_back(objectives_.back() -
                          std::inner_product(along, along + sample_.outputs(), along, 0.0));
  }
  centers_.append_range(download_picked(backend_, source.rows, chosen));
  return chosen;
}

Buffer<double> ForwardSelection::coefficients(Index count) const {
  Buffer<double> solution = clone(backend_, coordinates_.head(count));
  if (count > 0) backend_.solve_triangular(factor_.corner(count), Transpose::no, solution);
  return solution;
}

void ForwardSelection::refresh_fit() {
  if (size() == 0) {
    fill(backend_, values_, 0);
  } else {
    backend_.multiply(Product<double>{columns_.column_range(0, size()), coefficients(size()), values_});
  }
  backend_.for_each(values_.rows(), values_.columns(), maps::ScaleAndAdd{-1, values_, target_, residual_});
  if (sample_.weighted())
    backend_.for_each(values_.rows(), values_.columns(), maps::DivideRows{sample_.root_weights, values_});
}

Expansion ForwardSelection::expansion(Index count) const {
  return {kernel_,
          {centers_.begin(), centers_.begin() + count * sample_.x.columns()},
          download_rows(backend_, coefficients(count)),
          {sources_.begin(), sources_.begin() + count}};
}

Index ForwardSelection::sufficient_size() const {
  const double least = objectives_.back();  // Rounding can take it below zero.
  const double enough = least + negligible_gain(std::max(least, 0.0), objectives_.front());
  return std::ranges::find_if(objectives_, [&](double objective) { return objective <= enough; }) -
         objectives_.begin();
}

}  // namespace greedy
