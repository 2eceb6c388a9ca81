#include "pursuit/approximation.hpp"

#include <cmath>

namespace greedy {

Approximation::Approximation(Backend& backend, Vector<const double> target)
    : backend_(backend), target_(target), values_(backend, target.rows()), residual_(backend, target.rows()) {
  fill(backend, values_, 0);
  rescale(1);
  target_norm_ = residual_norm_;
}

double Approximation::best_scale() const {
  const Tally products = backend_.reduce(target_.rows(), reductions::Alignment{target_, values_});
  return products.second > 0 ? products.first / products.second : 1;
}

void Approximation::rescale(double factor) {
  const Tally error =
      backend_.reduce(target_.rows(), reductions::Rescale{target_, factor, values_, residual_});
  residual_norm_ = std::sqrt(error.second);
  largest_error_ = error.largest;
}

void Approximation::record(const Update& update) {
  for (double& coefficient : terms_.coefficients) coefficient *= update.carry;
  const Combination& added = update.added;
  for (Index i = 0; i < added.size(); ++i) {
    const auto [entry, is_new] = term_of_atom_.try_emplace(added.atoms[i], terms_.size());
    if (is_new) {
      terms_.atoms.push_back(added.atoms[i]);
      terms_.norms.push_back(added.norms[i]);
      terms_.coefficients.push_back(0);
    }
    terms_.coefficients[entry->second] += added.coefficients[i];
  }
}

}  // namespace greedy
