#include "pursuit/selection.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "greedy/error.hpp"

namespace greedy {

Selection::Selection(Backend& backend, Buffer<double> usable)
    : backend_(backend),
      weights_(std::move(usable)),
      available_(std::llround(backend.reduce(weights_.rows(), reductions::Moments{weights_}).first)),
      indices_(backend),
      scores_(backend),
      top_scores_(backend),
      pool_weights_(backend) {}

std::vector<Index> Selection::choose(Matrix<const double> residual, Index count, Index step) {
  if (available_ == 0) return {};
  Ranking ranking = rank(residual, std::min(count, available_), step);
  if (ranking.atoms.empty() || ranking.scores.front() == 0) return {};
  ranking.atoms.resize(std::min(count, ranking.size()));
  std::ranges::sort(ranking.atoms);
  return std::move(ranking.atoms);
}

void Selection::exclude(Atoms atoms) {
  backend_.for_each(std::ssize(atoms), 1, maps::ZeroRows{upload(backend_, atoms, indices_), weights_});
  available_ -= std::ssize(atoms);
}

Ranking Selection::top(Vector<const double> scores, Index count) {
  count = std::min(count, scores.rows());
  const Vector<Index> indices = indices_.shape(count);
  const Vector<double> values = top_scores_.shape(count);
  backend_.top(scores, indices, values);
  Ranking ranking{download(backend_, indices), download(backend_, values)};
  std::erase(ranking.scores, maps::kUnavailable);
  ranking.atoms.resize(ranking.scores.size());
  return ranking;
}

Ranking Selection::top_weighted(Matrix<const double> products, Vector<const double> weights, Index count) {
  const Vector<double> scores = scores_.shape(products.rows());
  backend_.for_each(scores.rows(), 1, maps::Score{products, products.columns(), weights, scores});
  return top(scores, count);
}

Ranking Selection::top_of_pool(Atoms pool, Matrix<const double> products, Vector<const double> weights,
                               Index count) {
  Ranking ranking = top_weighted(products, weights, count);
  for (Index& atom : ranking.atoms) atom = pool[atom];
  return ranking;
}

Tally Selection::weigh_by_norm(Vector<const double> squared_norms, Vector<double> weights) {
  const Tally tally = backend_.reduce(weights.rows(), reductions::WeighByNorm{squared_norms, weights});
  if (!std::isfinite(tally.second)) {
    throw DataError("the norms of the kernel's columns overflow; lower the degree or gamma, or rescale x");
  }
  return tally;
}

Vector<double> Selection::pool_weights(Atoms pool) {
  return gather_rows(backend_, weights_, upload(backend_, pool, indices_),
                     pool_weights_.shape(std::ssize(pool)));
}

SweepSelection::SweepSelection(Backend& backend, Dictionary& dictionary, std::unique_ptr<Screen> screen,
                               Buffer<double> usable, Index outputs, Weakness weakness)
    : Selection(backend, std::move(usable)),
      dictionary_(dictionary),
      weakness_(std::move(weakness)),
      anchor_products_(backend, dictionary.size(), outputs) {
  dictionary.squared_norms(anchor_products_.column(0));
  const Tally weighed = weigh_by_norm(anchor_products_, weights_);
  available_ = std::llround(weighed.first);

  if (!screen) return;
  // By Cauchy-Schwarz, sum_i (relative |K_ij| + absolute) |v_i| <= (relative |K_j| + absolute sqrt(m)) |v|.
  const auto [relative, absolute] = screen->bound();
  screening_error_ =
      relative + absolute * std::sqrt(static_cast<double>(dictionary.rows())) * weighed.largest;
  if (!(screening_error_ <= kLargestScreeningError)) return;
  screen_ = std::move(screen);
  anchor_ = zeros(backend, dictionary.rows(), outputs);
  change_ = Buffer<double>(backend, dictionary.rows(), outputs);
  products_ = Buffer<double>(backend, dictionary.size(), outputs);
  fill(backend, anchor_products_, 0);
}

Ranking SweepSelection::rank(Matrix<const double> residual, Index count, Index step) {
  if (screen_) {
    const double weakness = weakness_.values[std::min(step, std::ssize(weakness_.values) - 1)];
    if (std::optional<Ranking> certified = rank_by_screening(residual, count, weakness)) return *certified;
    copy(backend_, residual, anchor_);
  }
  ++double_sweeps_;
  dictionary_.correlate(residual, anchor_products_);
  return top_weighted(anchor_products_, weights_, count);
}

std::optional<Ranking> SweepSelection::rank_by_screening(Matrix<const double> residual, Index count,
                                                         double weakness) {
  const Tally change =
      backend_.reduce(residual.rows(), reductions::Subtract{residual, anchor_, residual.columns(), change_});
  const double margin = screening_error_ * std::sqrt(change.second);
  screen_->estimate(change_, products_);
  backend_.for_each(products_.rows(), products_.columns(),
                    maps::ScaleAndAdd{1, anchor_products_, products_, products_});

  const Index most = largest_pool(products_.rows(), count);
  for (Index pool = usual_pool(count);; pool = std::min(8 * pool, most)) {
    Ranking screened = top_weighted(products_, weights_, pool);
    // The first `count` atoms truly score at least `floor`. Those that might beat it by 1/t contend.
    const double floor = screened.scores[count - 1] - margin;
    Index contenders = count;
    while (contenders < screened.size() && weakness * (screened.scores[contenders] + margin) >= floor) {
      ++contenders;
    }

    if (contenders == count && floor > 0) return screened;
    if (contenders < screened.size() || contenders == available_) {
      screened.atoms.resize(contenders);
      return rescore(std::move(screened.atoms), residual, count);
    }
    if (pool == most) return std::nullopt;
  }
}

Ranking SweepSelection::rescore(std::vector<Index> pool, Matrix<const double> residual, Index count) {
  std::ranges::sort(pool);  // Ties go to the lowest index.
  const Matrix<double> products = products_.head(std::ssize(pool));
  screen_->rescore(pool, residual, products);
  return top_of_pool(pool, products, pool_weights(pool), count);
}

template <class T>
SampledSelection<T>::SampledSelection(Backend& backend, const Pairs<T>& pairs,
                                      Vector<const double> root_weights, Buffer<double> usable,
                                      Index candidates, std::uint64_t seed)
    : Selection(backend, std::move(usable)),
      kernel_(backend, pairs),
      row_weights_(backend, root_weights),
      candidates_(candidates),
      seed_(seed),
      keys_(backend, pairs.x.rows()),
      squared_weights_(row_weights_.squares(pairs.x.rows())),
      sums_(backend) {}

template <class T>
Ranking SampledSelection<T>::rank(Matrix<const double> residual, Index count, Index step) {
  backend_.for_each(keys_.rows(), 1,
                    maps::SamplingKey{residual, residual.columns(), weights_, seed_, step, keys_});
  std::vector<Index> pool = top(keys_, candidates_).atoms;
  std::ranges::sort(pool);

  const Pairs<T> sampled = kernel_.pick(pool);
  const Matrix<double> sums = sums_.shape(std::ssize(pool), residual.columns());
  const Vector<double> weights = pool_weights(pool);
  backend_.kernel_product(sampled.transposed(), Entries::squared, squared_weights_, sums.column(0));
  weigh_by_norm(sums, weights);
  multiply_by_kernel(backend_, sampled.transposed(), row_weights_.times(residual), sums);
  return top_of_pool(pool, sums, weights, count);
}

template class SampledSelection<float>;
template class SampledSelection<double>;

}  // namespace greedy
