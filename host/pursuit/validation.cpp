#include "pursuit/validation.hpp"

#include <cmath>

namespace greedy {
namespace {

constexpr double kLeastGain = 1e-3;

}  // namespace

Validation::Validation(Backend& backend, const Pairs<double>& pairs, Vector<const double> target,
                       double bound)
    : backend_(backend),
      kernel_(backend, pairs),
      target_(target),
      bound_(bound),
      values_(backend, target.rows()),
      added_(backend, target.rows()),
      coefficients_(backend) {
  fill(backend, values_, 0);
  rmse_ = best_rmse_ = gain_rmse_ = measure();
}

void Validation::follow(const Update& update, const Combination& terms) {
  backend_.kernel_product(kernel_.pick(update.added.atoms), Entries::plain,
                          upload(backend_, update.added.coefficients, coefficients_), added_);
  backend_.for_each(values_.rows(), 1, maps::ScaleAndAdd{update.carry, values_, added_, values_});
  ++steps_;
  rmse_ = measure();
  if (rmse_ < best_rmse_) {
    best_rmse_ = rmse_;
    best_step_ = steps_;
    best_terms_ = terms;
  }
  if (rmse_ < (1 - kLeastGain) * gain_rmse_) {
    gain_rmse_ = rmse_;
    gain_step_ = steps_;
  }
}

double Validation::measure() const {
  const Tally error = backend_.reduce(target_.rows(), reductions::TruncatedError{target_, values_, bound_});
  return std::sqrt(error.second / static_cast<double>(target_.rows()));
}

}  // namespace greedy
