#include "pursuit/approximation.hpp"

#include <algorithm>
#include <cmath>

namespace greedy {

Approximation::Approximation(Backend& backend, const Sample& sample, ConvexLoss* loss)
    : backend_(backend),
      loss_(loss),
      root_weights_(sample.root_weights),
      target_(clone(backend, sample.y)),
      values_(zeros(backend, sample.rows(), sample.outputs())),
      residual_(backend, sample.rows(), sample.outputs()),
      errors_(sample.outputs()),
      total_weight_(greedy::total_weight(backend, sample)) {
  weigh_rows(backend, root_weights_, target_);
  refresh();
  target_norm_ = residual_norm();
}

double Approximation::residual_norm() const {
  double sum = 0;
  for (const Tally& error : errors_) sum += error.second;
  return std::sqrt(sum);
}

double Approximation::objective() const {
  double sum = 0;
  for (const Tally& error : errors_) sum += error.first;
  return sum;
}

double Approximation::rmse(std::span<const double> units) const {
  const double count = total_weight_ * static_cast<double>(units.size());
  double root = 0;
  for (std::size_t k = 0; k < units.size(); ++k)
    root = std::hypot(root, units[k] * std::sqrt(errors_[k].second / count));
  return root;
}

double Approximation::largest_error(std::span<const double> units) const {
  double largest = 0;
  for (std::size_t k = 0; k < units.size(); ++k) largest = std::max(largest, units[k] * errors_[k].largest);
  return largest;
}

std::vector<double> Approximation::best_scale() const {
  std::vector<double> scales(target_.columns());
  for (Index k = 0; k < target_.columns(); ++k) {
    const Tally products =
        backend_.reduce(target_.rows(), reductions::Alignment{target_.column(k), values_.column(k)});
    scales[k] = products.second > 0 ? products.first / products.second : 1;
  }
  return scales;
}

Tally Approximation::rescale(Index output, double factor) {
  return backend_.reduce(target_.rows(),
                         reductions::Rescale{target_.column(output), root_weights_, factor,
                                             values_.column(output), residual_.column(output)});
}

void Approximation::rescale(const std::vector<double>& factors) {
  for (Index k = 0; k < target_.columns(); ++k) errors_[k] = rescale(k, factors[k]);
}

void Approximation::refresh() {
  for (Index k = 0; k < target_.columns(); ++k) refresh(k);
}

void Approximation::refresh(Index output) {
  errors_[output] = has_loss() ? loss_->evaluate(output, values_.column(output), residual_.column(output))
                               : rescale(output, 1);
}

void Approximation::record(const Update& update) {
  const Index outputs = target_.columns();
  terms_.scale_outputs(update.carry);
  const Combination& added = update.added;
  for (Index i = 0; i < added.size(); ++i) {
    const auto [entry, is_new] = term_of_atom_.try_emplace(added.atoms[i], terms_.size());
    if (is_new) {
      terms_.atoms.push_back(added.atoms[i]);
      terms_.norms.push_back(added.norms[i]);
      terms_.coefficients.resize(terms_.size() * outputs);
    }
    for (Index k = 0; k < outputs; ++k) {
      terms_.coefficients[entry->second * outputs + k] += added.coefficients[i * outputs + k];
    }
  }
}

}  // namespace greedy
