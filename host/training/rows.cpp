#include "training/rows.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <string>
#include <utility>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "training/scaling.hpp"

namespace greedy {
namespace {

constexpr Index kLargestBatchBytes = Index{32} << 20;

Index batch_rows(const Backend& backend, Index columns) {
  const Index bytes = std::min(backend.available_bytes() / 8, kLargestBatchBytes);
  return std::max<Index>(bytes / (columns * kSizeOf<double>), 1);
}

}  // namespace

std::vector<Index> stratified_positions(Index total, Index count, std::uint64_t seed) {
  std::vector<Index> positions(count);
  const auto start = [&](Index run) { return run * (total / count) + run * (total % count) / count; };
  for (Index i = 0; i < count; ++i) {
    const auto length = static_cast<double>(start(i + 1) - start(i));
    positions[i] = start(i) + static_cast<Index>(uniform(seed, kScalingStep, i) * length);
  }
  return positions;
}

Rows::Rows(Backend& backend, const RowViews& views, bool fit_intercept) : backend_(backend), views_(views) {
  if (views.weights) measure_weights();
  measure_targets(fit_intercept);
}

void Rows::measure_weights() {
  std::vector<double> weights(views_.x.rows);
  copy(backend_, views_.weights.value_or(View{}), weights);
  long double sum = 0;  // Its range holds any sum of doubles.
  for (Index i = 0; i < views_.x.rows; ++i) {
    if (weights[i] < 0) {
      throw DataError("the weight of row " + std::to_string(i) + " (counted from 0) is negative");
    }
    if (weights[i] > 0) present_.push_back(i);
    sum += weights[i];
  }
  if (present_.empty()) throw DataError("all weights are zero");
  mean_weight_ = static_cast<double>(sum / static_cast<long double>(present_.size()));
  if (mean_weight_ < kLeastSpread) throw DataError("the weights underflow double precision; scale them up");
  if (present_.size() == weights.size()) present_ = {};
}

void Rows::measure_targets(bool fit_intercept) {
  // Until the end, batches hold the targets as they are. Sums are taken about the first, so as not to cancel.
  scale_ = {.intercept = std::vector(outputs(), 0.0),
            .unit = std::vector(outputs(), 1.0),
            .least = {},
            .greatest = {}};
  const RowViews targets{views_.x.column_range(0, 0), views_.y, views_.weights};
  std::vector<double> first(outputs());
  copy(backend_, views_.y.row_range(present_.empty() ? 0 : present_[0], 1), MutableView(first).transposed());
  const auto sum_up = [&](const auto& moments_of) {
    std::vector<Tally> sums(outputs());
    for_each_batch_of(targets, [&](const Sample& batch) {
      for (Index k = 0; k < outputs(); ++k) {
        reductions::Moments moments{
            .values = batch.y.column(k), .shift = first[k], .root_weights = batch.root_weights};
        moments_of(moments, k);
        sums[k].add(backend_.reduce(batch.rows(), moments));
      }
    });
    return sums;
  };
  const auto above = sum_up([&](reductions::Moments& moments, Index k) { moments.lower = first[k]; });
  const auto below = sum_up([&](reductions::Moments& moments, Index k) { moments.upper = first[k]; });
  const auto reach = [&](Index k) { return std::max({above[k].largest, below[k].largest, kLeastSpread}); };
  const auto sums = sum_up([&](reductions::Moments& moments, Index k) { moments.scale = 1 / reach(k); });

  for (Index k = 0; k < outputs(); ++k) {
    if (!std::isfinite(above[k].largest + below[k].largest)) {
      throw DataError("the range of y overflows double precision");
    }
    const auto [mean, deviation] = spread_of(sums[k], static_cast<double>(count()), first[k], reach(k));
    const double unit = fit_intercept ? deviation : std::hypot(mean, deviation);
    scale_.intercept[k] = fit_intercept ? mean : 0;
    // An output that is constant but for rounding must not be magnified into noise beside the others.
    const bool is_rounding = outputs() > 1 && unit < 4 * DBL_EPSILON * std::abs(mean);
    scale_.unit[k] = unit < kLeastSpread ? 1 : is_rounding ? std::abs(mean) : unit;
    scale_.least.push_back(first[k] - below[k].largest);
    scale_.greatest.push_back(first[k] + above[k].largest);
  }
}

StoredSample Rows::sample(Index most, std::uint64_t seed) const {
  if (count() <= most) return load(views_, present_);
  std::vector<Index> positions = stratified_positions(count(), most, seed);
  if (!present_.empty()) {
    for (Index& position : positions) position = present_[position];
  }
  return load(views_, std::move(positions));
}

StoredSample Rows::sample_of(const RowViews& others, Index most, std::uint64_t seed) const {
  return load(others,
              others.x.rows <= most ? std::vector<Index>{} : stratified_positions(others.x.rows, most, seed));
}

StoredSample Rows::load(const RowViews& views, std::vector<Index> positions) const {
  const Index rows = positions.empty() ? views.x.rows : std::ssize(positions);
  StoredSample sample(backend_, rows, views.x.columns, outputs(), views.weights.has_value());
  const auto fetch = [&](View from, Index first_column) {
    const Matrix<double> to = sample.table().column_range(first_column, from.columns);
    positions.empty() ? copy(backend_, from, view_of(backend_, to))
                      : import_picked(backend_, from, positions, to);
    return to;
  };
  fetch(views.x, 0);
  const Matrix<double> y = fetch(views.y, views.x.columns);
  for (Index k = 0; k < outputs(); ++k) {
    backend_.for_each(rows, 1,
                      maps::Normalize{y.column(k), scale_.intercept[k], 1 / scale_.unit[k], y.column(k)});
  }
  if (views.weights) {
    backend_.for_each(rows, 1,
                      maps::RootOfRatio{mean_weight_, fetch(*views.weights, views.x.columns + outputs())});
  }
  sample.positions = std::move(positions);
  return sample;
}

void Rows::for_each_batch_of(const RowViews& views, const std::function<void(const Sample&)>& use) const {
  const Index batch = batch_rows(backend_, views.x.columns + outputs() + 1);
  const bool skips = views.weights && !present_.empty();
  const Index total = skips ? count() : views.x.rows;
  for (Index first = 0; first < total; first += batch) {
    backend_.check_interrupt();
    const Index rows = std::min(batch, total - first);
    if (skips) {
      use(load(views, {present_.begin() + first, present_.begin() + first + rows}));
      continue;
    }
    RowViews part{views.x.row_range(first, rows), views.y.row_range(first, rows)};
    if (views.weights) part.weights = views.weights->row_range(first, rows);
    use(load(part, {}));
  }
}

}  // namespace greedy
