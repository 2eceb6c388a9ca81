#include "pursuit/validation.hpp"

namespace greedy {
namespace {

/// Of the mean square.
constexpr double kLeastGain = 2e-3;
/// Log odds grow without bound while they separate the validation rows, for ever smaller gains and at great
/// risk.
constexpr double kChanceDeviance = 3;

}  // namespace

Validation::Validation(Backend& backend, const Pairs<double>& pairs, const Sample& rows,
                       const ErrorMeter& meter, Loss loss)
    : backend_(backend),
      kernel_(backend, pairs),
      rows_(rows),
      meter_(meter),
      margin_(loss == Loss::logistic ? kChanceDeviance / static_cast<double>(rows.rows()) : 0),
      values_(zeros(backend, rows.rows(), rows.outputs())),
      added_(backend, rows.rows()),
      coefficients_(backend),
      errors_(meter.measure(rows, values_)),
      best_errors_(errors_),
      gain_errors_(errors_) {}

void Validation::follow(const Update& update, const Combination& terms) {
  const Combination& added = update.added;
  const Pairs<double> pairs = kernel_.pick(added.atoms);
  const Matrix<double> coefficients = coefficients_.shape(added.size(), rows_.outputs());
  copy(backend_, row_major(added.coefficients.data(), added.size(), rows_.outputs()),
       view_of(backend_, coefficients));
  for (Index k = 0; k < rows_.outputs(); ++k) {
    backend_.kernel_product(pairs, Entries::plain, coefficients.column(k), added_);
    backend_.for_each(values_.rows(), 1,
                      maps::ScaleAndAdd{update.carry[k], values_.column(k), added_, values_.column(k)});
  }
  ++steps_;
  errors_ = meter_.measure(rows_, values_);
  if (errors_.scaled_square + margin_ < best_errors_.scaled_square) {
    best_errors_ = errors_;
    best_step_ = steps_;
    best_terms_ = terms;
  }
  if (errors_.scaled_square < (1 - kLeastGain) * gain_errors_.scaled_square) {
    gain_errors_ = errors_;
    gain_step_ = steps_;
  }
}

}  // namespace greedy
