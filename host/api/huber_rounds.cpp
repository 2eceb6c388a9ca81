#include "api/huber_rounds.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "api/backends.hpp"
#include "backend/random.hpp"
#include "backend/transfer.hpp"

namespace greedy {
namespace {

constexpr double kUntamedShare = 0.9;
/// A longer leash is this many times the step that earned it.
constexpr double kLeashGrowth = 8;

std::vector<double> rows_on_host(Context& context, View view) {
  std::vector<double> values(view.rows * view.columns);
  copy(context.backends().place({0, any_on_device({view})}).backend, view,
       row_major(values.data(), view.rows, view.columns));
  return values;
}

}  // namespace

HuberRounds::HuberRounds(Context& context, View x, View y, const Auto& options, double slack)
    : context_(context),
      training_{x, y.columns, rows_on_host(context, y)},
      validation_{options.validation.value_or(ValidationSet{}).x, y.columns,
                  rows_on_host(context, options.validation.value_or(ValidationSet{}).y)},
      weights_(options.weights ? rows_on_host(context, *options.weights) : std::vector(x.rows, 1.0)),
      thresholds_(y.columns),
      slack_(slack) {
  std::vector<double> medians(y.columns);
  for (Index k = 0; k < y.columns; ++k) {
    medians[k] = quantile(0.5, [&](Index row) { return training_.given[row * y.columns + k]; });
  }
  for (Targets* targets : {&training_, &validation_}) {
    for (Index row = 0; row < targets->x.rows; ++row) {
      targets->fitted.insert(targets->fitted.end(), medians.begin(), medians.end());
    }
    targets->tamed = targets->earlier = targets->fitted;
  }
  early_weights_ = weights_;
  was_far_.resize(x.rows);
  tame();
}

void HuberRounds::follow(const Model& model) {
  for (Targets* targets : {&training_, &validation_}) {
    if (targets->x.rows == 0) continue;
    targets->earlier = std::exchange(targets->fitted, model.predict(context_, targets->x));
  }
  tame();
}

long double HuberRounds::total_weight() const {
  return std::accumulate(weights_.begin(), weights_.end(), 0.0L);
}

template <class Value>
double HuberRounds::quantile(double level, Value value_of_row) const {
  std::vector<std::pair<double, double>> rows(weights_.size());
  for (Index row = 0; row < std::ssize(rows); ++row) rows[row] = {value_of_row(row), weights_[row]};
  std::ranges::sort(rows);
  long double left = level * total_weight();
  for (const auto& [value, weight] : rows) {
    left -= weight;
    if (left <= 0) return value;
  }
  return rows.back().first;
}

void HuberRounds::tame() {
  const Index outputs = training_.outputs;
  earlier_thresholds_ = thresholds_;
  for (Index k = 0; k < outputs; ++k) {
    const auto miss = [&](Index row) {
      return std::abs(training_.given[row * outputs + k] - training_.fitted[row * outputs + k]);
    };
    thresholds_[k] = quantile(kUntamedShare, miss);
    if (thresholds_[k] > 0) continue;
    // Nearly all targets are equal. A threshold of zero would hide the others, even if they can be predicted.
    const auto nonzero_miss = [&](Index row) { return miss(row) > 0 ? miss(row) : HUGE_VAL; };
    if (const double least = quantile(1e-12, nonzero_miss); least < HUGE_VAL) thresholds_[k] = least / 100;
  }
  Index lengthened = 0;
  for (Index row = 0; row < training_.x.rows; ++row) {
    lengthened += tame(training_, row, early_weights_[row] < weights_[row]) ? 1 : 0;
  }
  for (Index row = 0; row < validation_.x.rows; ++row) tame(validation_, row, true);
  quiet_rounds_ = lengthened <= training_.x.rows / 1000 ? quiet_rounds_ + 1 : 0;
  leave_out_far_rows();
}

bool HuberRounds::tame(Targets& targets, Index row, bool was_left_out) const {
  bool lengthened = false;
  for (Index k = 0, i = row * targets.outputs; k < targets.outputs; ++k, ++i) {
    const double given = targets.given[i];
    const double fitted = targets.fitted[i];
    const double step = given > fitted ? fitted - targets.earlier[i] : targets.earlier[i] - fitted;
    const double usual = slack_ * thresholds_[k];
    const bool is_backed = was_left_out && step > earlier_thresholds_[k] / 2;
    const double leash = is_backed ? std::max(kLeashGrowth * step, usual) : usual;
    targets.tamed[i] = std::clamp(given, fitted - leash, fitted + leash);
    lengthened = lengthened || std::abs(targets.tamed[i] - fitted) > 2 * usual;
  }
  return lengthened;
}

void HuberRounds::leave_out_far_rows() {
  early_weights_ = weights_;
  for (Index i = 0; i < std::ssize(training_.given); ++i) {
    const Index row = i / training_.outputs;
    const double miss = std::abs(training_.given[i] - training_.fitted[i]);
    // A wild row that a fit has once reached must go on being questioned.
    if (miss > slack_ * thresholds_[i % training_.outputs]) was_far_[row] = true;
    if (was_far_[row] && (uniform(0, round_ / 2, row) < 0.5) == (round_ % 2 == 0)) early_weights_[row] = 0;
  }
  ++round_;
  if (std::ranges::max(early_weights_) == 0) early_weights_ = weights_;  // Each output has its own far rows.
}

std::optional<ValidationSet> HuberRounds::tamed_validation() const {
  if (validation_.x.rows == 0) return std::nullopt;
  return ValidationSet{validation_.x, validation_.view()};
}

void HuberRounds::report(Summary& summary) const {
  long double sum = 0;  // Its range holds the square of any double.
  summary.train_max_error = 0;
  for (std::size_t i = 0; i < training_.given.size(); ++i) {
    const double weight = weights_[i / training_.outputs];
    const double miss = weight > 0 ? std::abs(training_.given[i] - training_.fitted[i]) : 0;
    sum += static_cast<long double>(miss) * miss * weight;
    summary.train_max_error = std::max(summary.train_max_error, miss);
  }
  const long double count = total_weight() * static_cast<long double>(training_.outputs);
  summary.train_rmse = static_cast<double>(std::sqrt(sum / count));
}

}  // namespace greedy
