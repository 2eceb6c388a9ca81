#pragma once

#include <span>
#include <unordered_map>

#include "pursuit/convex_loss.hpp"
#include "pursuit/subspace.hpp"

namespace greedy {

/// What one step did to the approximant: f = carry * f + added, with a carry for each output.
struct Update {
  std::vector<double> carry;
  Combination added;
};

/// The approximant f of a target y: its values and residual on the backend, its terms on the host.
/// Each row of the values is multiplied by its root weight, as in the dictionary.
class Approximation {
 public:
  /// Starts from f = 0. The sample must outlive the approximation, and so must the loss, if it is not the
  /// squared one. The residual is then minus its gradient.
  Approximation(Backend& backend, const Sample& sample, ConvexLoss* loss);

  [[nodiscard]] Matrix<const double> target() const { return target_; }
  [[nodiscard]] Matrix<const double> residual() const { return residual_; }
  [[nodiscard]] const Combination& terms() const { return terms_; }
  [[nodiscard]] double total_weight() const { return total_weight_; }
  [[nodiscard]] double target_norm() const { return target_norm_; }
  [[nodiscard]] double residual_norm() const;
  [[nodiscard]] bool has_loss() const { return loss_ != nullptr; }
  /// These three need a loss.
  [[nodiscard]] ConvexLoss& loss() const { return *loss_; }
  [[nodiscard]] double objective(Index output) const { return errors_[output].first; }
  [[nodiscard]] double objective() const;
  /// These two are in the caller's units, given each output's.
  [[nodiscard]] double rmse(std::span<const double> units) const;
  [[nodiscard]] double largest_error(std::span<const double> units) const;

  /// An update rule writes the new f here, and then calls `rescale` and `record`.
  [[nodiscard]] Matrix<double> values() const { return values_; }
  /// <y, f> / <f, f> for each output: the multiple of f that is closest to y.
  [[nodiscard]] std::vector<double> best_scale() const;
  /// Multiplies each output by its factor and refreshes the residual.
  void rescale(const std::vector<double>& factors);
  /// These refresh the residual.
  void refresh();
  void refresh(Index output);
  /// Brings the terms in line with the values.
  void record(const Update& update);

 private:
  Tally rescale(Index output, double factor);

  Backend& backend_;
  ConvexLoss* loss_;
  Vector<const double> root_weights_;
  Buffer<double> target_;
  Buffer<double> values_;
  Buffer<double> residual_;
  Combination terms_;
  std::unordered_map<Index, Index> term_of_atom_;
  std::vector<Tally> errors_;  ///< Of `reductions::Rescale` or of the loss, for each output.
  double total_weight_;
  double target_norm_ = 0;
};

}  // namespace greedy
