#include "api/huber.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "api/backends.hpp"
#include "backend/transfer.hpp"

namespace greedy {
namespace {

constexpr double kUntamedShare = 0.9;

std::vector<double> rows_on_host(Context& context, View view) {
  std::vector<double> values(view.rows * view.columns);
  copy(context.backends().place({0, any_on_device({view})}).backend, view,
       row_major(values.data(), view.rows, view.columns));
  return values;
}

}  // namespace

HuberRounds::HuberRounds(Context& context, View x, View y, const Auto& options)
    : context_(context),
      training_{x, y.columns, rows_on_host(context, y)},
      validation_{options.validation.value_or(ValidationSet{}).x, y.columns,
                  rows_on_host(context, options.validation.value_or(ValidationSet{}).y)},
      weights_(options.weights ? rows_on_host(context, *options.weights) : std::vector(x.rows, 1.0)),
      thresholds_(y.columns) {
  const double heaviest = std::ranges::max(weights_);
  for (double& weight : weights_) weight /= heaviest;
  std::vector<double> medians(y.columns);
  for (Index k = 0; k < y.columns; ++k) {
    medians[k] = quantile(0.5, [&](Index row) { return training_.given[row * y.columns + k]; });
  }
  for (Targets* targets : {&training_, &validation_}) {
    for (Index row = 0; row < targets->x.rows; ++row) {
      targets->fitted.insert(targets->fitted.end(), medians.begin(), medians.end());
    }
  }
  tame();
}

void HuberRounds::follow(const Model& model) {
  for (Targets* targets : {&training_, &validation_}) {
    if (targets->x.rows > 0) targets->fitted = model.predict(context_, targets->x);
  }
  tame();
}

template <class Value>
double HuberRounds::quantile(double level, Value value_of_row) const {
  std::vector<std::pair<double, double>> rows(weights_.size());
  for (Index row = 0; row < std::ssize(rows); ++row) rows[row] = {value_of_row(row), weights_[row]};
  std::ranges::sort(rows);
  double left = level * std::reduce(weights_.begin(), weights_.end());
  for (const auto& [value, weight] : rows) {
    if ((left -= weight) <= 0) return value;
  }
  return rows.back().first;
}

void HuberRounds::tame() {
  const Index outputs = training_.outputs;
  for (Index k = 0; k < outputs; ++k) {
    const auto miss = [&](Index row) {
      return std::abs(training_.given[row * outputs + k] - training_.fitted[row * outputs + k]);
    };
    thresholds_[k] = quantile(kUntamedShare, miss);
    // Where nearly all targets are equal, a threshold of zero would hide the others altogether.
    if (thresholds_[k] == 0) thresholds_[k] = quantile(1 - 1e-12, miss);
  }
  for (Targets* targets : {&training_, &validation_}) {
    targets->tamed.resize(targets->given.size());
    for (std::size_t i = 0; i < targets->tamed.size(); ++i) {
      const double threshold = thresholds_[i % outputs];
      targets->tamed[i] =
          std::clamp(targets->given[i], targets->fitted[i] - threshold, targets->fitted[i] + threshold);
    }
  }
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
  const double count = std::reduce(weights_.begin(), weights_.end()) * static_cast<double>(training_.outputs);
  summary.train_rmse = static_cast<double>(std::sqrt(sum / count));
}

}  // namespace greedy
