#include "online/stream.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace greedy {
namespace {

/// The support phase ends after this many budgets of rows, even if the landmarks are still growing.
constexpr Index kLongestSupportPhase = 4;

template <class Void>
BasicView<Void> from_row(BasicView<Void> view, Index first) {
  return view.row_range(first, view.rows - first);
}

}  // namespace

Stream::Stream(Backend& backend, const OnlineSettings& settings, Buffer<double> landmarks)
    : backend_(backend),
      settings_(settings),
      scaling_(ScaledKernel::as_given(settings.kernel, settings.features)),
      constants_(backend, scaling_),
      features_(make_features(backend, settings, std::move(landmarks))),
      learner_(settings.follows_leader() ? make_least_squares_learner(backend, settings)
                                         : make_gradient_learner(backend, settings)),
      offsets_(zeros(backend, settings.outputs)),
      x_(backend),
      y_(backend, backend.traits().batch_rows, settings.outputs),
      phi_(backend, settings.size(), y_.rows()),
      predictions_(backend, y_.rows(), settings.outputs) {
  x_.shape(y_.rows(), settings.features);
  fill(backend, phi_, 1);
  if (settings.kernel.has_width()) {
    apply_scaling();
  } else {
    warm_up_.emplace(settings);
  }
}

void Stream::learn(View x, View y, std::optional<MutableView> predictions) {
  for (Index first = warm_up_ ? warm_up(x, y, predictions) : 0; first < x.rows;) {
    if (learned_ >= WarmUp::kRows) backend_.check_interrupt();  // The warm-up's rows must not be dropped.
    first += learn_batch(from_row(x, first), from_row(y, first),
                         predictions ? std::optional(from_row(*predictions, first)) : std::nullopt);
  }
}

Index Stream::warm_up(View x, View y, std::optional<MutableView> predictions) {
  const Index count = std::min(x.rows, WarmUp::kRows - warm_up_->rows());
  for (Index i = 0; i < count; ++i) {
    const std::vector<double> mean = warm_up_->mean();
    warm_up_->add(backend_, x.row_range(i, 1), y.row_range(i, 1));  // First, since y may be `predictions`.
    if (predictions) copy(backend_, View(mean).transposed(), predictions->row_range(i, 1));
  }
  if (warm_up_->rows() < WarmUp::kRows) return count;

  const WarmUp kept = *std::exchange(warm_up_, std::nullopt);
  scaling_ = kept.standardize(settings_.kernel);
  constants_.scale_by(features_->waiting_landmarks());
  if (settings_.fit_intercept) copy(backend_, kept.mean(), view_of(backend_, offsets_));
  apply_scaling();
  features_->ration_landmarks(constants_.any());
  learn(kept.x(), kept.y(), std::nullopt);
  return count;
}

Matrix<double> Stream::stage(View x) {
  const Matrix<double> staged = x_.shape(std::min(x.rows, y_.rows()), x.columns);
  copy(backend_, x.row_range(0, staged.rows()), view_of(backend_, staged));
  return staged;
}

Index Stream::learn_batch(View x, View y, std::optional<MutableView> predictions) {
  const Matrix<double> staged = stage(x);
  const auto [rows, rescaled] = constants_.watch(staged);
  mapped_ = rows;
  const Batch batch{phi_.column_range(0, rows), y_.head(rows), predictions_.head(rows), learned_};
  copy(backend_, y.row_range(0, rows), view_of(backend_, y_.head(rows)));
  backend_.for_each(rows, y.columns, maps::OffsetColumns{offsets_, -1, y_});
  const Index growing =
      features_->map_and_grow(staged.head(rows), phi_.head(settings_.budget).column_range(0, rows));
  const Index support =
      supporting_ ? std::clamp<Index>(kLongestSupportPhase * settings_.budget - learned_, 0, growing) : 0;
  supporting_ = support == rows;
  if (support > 0) learner_->learn_support(batch.part(0, support));
  if (support < rows) learner_->learn(batch.part(support, rows - support));
  learned_ += rows;
  if (rescaled) {
    apply_scaling();
    features_->ration_landmarks(constants_.any());
  }

  if (predictions) {
    backend_.for_each(rows, y.columns, maps::OffsetColumns{offsets_, 1, predictions_});
    copy(backend_, view_of(backend_, batch.predictions), predictions->row_range(0, rows));
  }
  return rows;
}

void Stream::predict(View x, MutableView predictions) {
  if (warm_up_) {
    return copy(backend_, View(warm_up_->mean().data(), x.rows, settings_.outputs, 0, 1), predictions);
  }
  for (Index first = 0; first < x.rows; first += mapped_) {
    backend_.check_interrupt();
    const Matrix<double> staged = stage(from_row(x, first));
    mapped_ = staged.rows();
    const Matrix<double> phi = phi_.column_range(0, mapped_);
    const Matrix<double> values = predictions_.head(mapped_);
    features_->map(staged, phi.head(settings_.budget));
    backend_.multiply(Product<double>{phi, learner_->weights(), values, Transpose::yes});
    backend_.for_each(mapped_, values.columns(), maps::OffsetColumns{offsets_, 1, values});
    copy(backend_, view_of(backend_, values), predictions.row_range(first, mapped_));
  }
}

void Stream::apply_scaling() {
  features_->set_scaling(scaling_);
  constants_.refresh();
}

ModelParameters Stream::snapshot() const {
  ModelParameters model;
  if (warm_up_) {
    ScaledKernel scaled = warm_up_->standardize(settings_.kernel);
    model = {.kernel = scaled.kernel,
             .shift = std::move(scaled.shift),
             .scale = std::move(scaled.scale),
             .intercept = warm_up_->mean()};
  } else {
    model = features_->expand(learner_->weights());
    model.intercept = download(backend_, offsets_);
    if (settings_.fit_intercept) {
      const std::vector<double> learned =
          download_rows(backend_, learner_->weights().row_range(settings_.budget, 1));
      std::ranges::transform(model.intercept, learned, model.intercept.begin(), std::plus{});
    }
  }
  model.lower.assign(settings_.outputs, -HUGE_VAL);
  model.upper.assign(settings_.outputs, HUGE_VAL);
  return model;
}

double Stream::coverage() const {
  if (mapped_ == 0) return 1;
  return squared_norm(backend_, phi_.head(settings_.budget).column_range(0, mapped_)) /
         static_cast<double>(mapped_);
}

void Stream::transfer(StateTransfer& state) {
  state.field("rows", learned_, kLargestCount);
  state.field("supporting", supporting_, true);
  features_->transfer(state);
  if (warm_up_ && learned_ == 0) return warm_up_->transfer(state);

  if (warm_up_) scaling_ = warm_up_->standardize(settings_.kernel);  // For its gamma.
  state.field("shift", scaling_.shift);
  state.field("scale", scaling_.scale);
  state.field("offsets", backend_, offsets_);
  constants_.transfer(state);
  learner_->transfer(state);
  if (!state.restoring()) return;
  warm_up_.reset();
  apply_scaling();
}

}  // namespace greedy
