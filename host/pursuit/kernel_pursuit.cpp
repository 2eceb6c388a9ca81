#include "pursuit/kernel_pursuit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pursuit/convex_rule.hpp"
#include "pursuit/memory_plan.hpp"
#include "training/distinct_rows.hpp"

namespace greedy {
namespace {

ProblemShape shape_of(const Problem& problem) {
  return {problem.training.rows(), problem.training.x.columns(), problem.training.outputs(),
          problem.given_centers ? std::optional(problem.given_centers->rows()) : std::nullopt,
          problem.validation ? problem.validation->rows() : 0};
}

/// A column's norm is at least its own row's root weight, and a very light row would let 16 bits' error swamp
/// it.
Screening lowest_screening(Backend& backend, const Sample& rows) {
  const double least_norm = rows.weighted() ? std::ranges::min(download(backend, rows.root_weights)) : 1;
  const double error = KernelTriangle::kError * std::sqrt(total_weight(backend, rows));
  return error <= least_norm * kLargestScreeningError / 2 ? Screening::half : Screening::single;
}

std::unique_ptr<UpdateRule> make_rule(Backend& backend, Dictionary& dictionary, Index capacity, Index outputs,
                                      const Settings& settings) {
  const double cutoff = settings.options.cutoff;
  if (settings.options.loss != Loss::squared)
    return std::make_unique<ConvexRule>(backend, dictionary, capacity, cutoff);
  if (settings.orthogonal())
    return std::make_unique<OrthogonalRule>(backend, dictionary, capacity, outputs, cutoff);
  return std::make_unique<RescaledRule>(backend, dictionary, capacity, outputs, cutoff);
}

}  // namespace

KernelPursuit::KernelPursuit(Backend& backend, const Problem& problem, const ScaledKernel& kernel,
                             const Settings& settings, const std::vector<RowLoss>& losses) {
  const Matrix<const double> rows = problem.training.x;
  const Matrix<const double> centers = problem.centers();
  const Embedding embedding(backend, kernel, centers,
                            {rows, problem.validation ? problem.validation->x : rows});
  const RoundingBound bound = embedding.screening_bound();
  const bool can_screen =
      backend.traits().fast_single && bound.relative + bound.absolute <= kLargestScreeningError;
  const ProblemShape shape = shape_of(problem);
  form_ = embedding.form();
  storage_ = choose_storage(backend, shape, settings,
                            can_screen ? lowest_screening(backend, problem.training) : Screening::none);

  // Repeated centers stay in the matrix, which keeps it symmetric, but are never chosen.
  Buffer<double> usable = mark_distinct_rows(backend, centers);
  exact_.centers = embedding.embed<double>(centers);
  if (problem.given_centers) exact_.rows = embedding.embed<double>(rows);
  if (problem.validation) validation_ = embedding.embed<double>(problem.validation->x);

  if (can_screen && storage_ != Storage::stored_double) {
    rounded_.centers = embedding.embed_for_screening(centers);
    if (problem.given_centers) rounded_.rows = embedding.embed_for_screening(rows);
  }

  dictionary_ = make_dictionary(backend, problem.training.root_weights);
  std::unique_ptr<Selection> selection =
      make_selection(backend, problem.training, std::move(usable), bound, settings.options);
  if (settings.options.loss != Loss::squared)
    loss_ = std::make_unique<SampleLoss>(backend, problem.training, losses);
  pursuit_ = std::make_unique<Pursuit>(
      backend, problem.training, std::move(selection),
      make_rule(backend, *dictionary_, subspace_capacity(settings, shape), shape.outputs, settings),
      loss_.get());
}

std::unique_ptr<Selection> KernelPursuit::make_selection(Backend& backend, const Sample& rows,
                                                         Buffer<double> usable, RoundingBound bound,
                                                         const Auto& options) const {
  const bool screens = rounded_.centers.rows() > 0;
  if (options.candidates) {
    const auto sample = [&]<class T>(const Points<T>& points) -> std::unique_ptr<Selection> {
      return std::make_unique<SampledSelection<T>>(backend, points.pairs(form_), rows.root_weights,
                                                   std::move(usable), *options.candidates, options.seed);
    };
    return screens ? sample(rounded_) : sample(exact_);
  }
  std::unique_ptr<Screen> screen;
  if (screens) {
    if (storage_ == Storage::stored_half) bound.absolute += KernelTriangle::kError;
    bound.absolute *= std::sqrt(total_weight(backend, rows) / static_cast<double>(rows.rows()));
    screen = std::make_unique<Screen>(backend, exact_.pairs(form_), rounded_.pairs(form_), rows.root_weights,
                                      bound, storage_);
  }
  return std::make_unique<SweepSelection>(backend, *dictionary_, std::move(screen), std::move(usable),
                                          rows.outputs(), options.weakness);
}

std::unique_ptr<Dictionary> KernelPursuit::make_dictionary(Backend& backend,
                                                           Vector<const double> root_weights) const {
  const Pairs<double> pairs = exact_.pairs(form_);
  if (storage_ != Storage::stored_double)
    return std::make_unique<KernelDictionary>(backend, pairs, root_weights);
  Buffer<double> matrix(backend, pairs.x.rows(), pairs.z.rows());
  backend.kernel_block(pairs, matrix);
  weigh_rows(backend, root_weights, matrix);
  return std::make_unique<MatrixDictionary>(backend, std::move(matrix));
}

}  // namespace greedy
