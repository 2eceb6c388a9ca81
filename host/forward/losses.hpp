// What metrics and centers are chosen to minimize. Both losses take rows and centers as the kernel sees them,
// after scaling and the metric, and are logarithms of a squared error.
#pragma once

#include "greedy/kernel.hpp"
#include "training/sample.hpp"

namespace greedy {

struct PilotLoss {
  double value;
  double log_ridge_gradient = 0;
  Buffer<double> coefficients{};  ///< At which `ridge_loss` is reached.
  Buffer<double> values{};        ///< Of that fit, on the sample.
};

/// log min over a of |y - K a|^2 + ridge a' Kcc a + jitter |a|^2. As a is optimal, its change adds nothing to
/// the gradient, which is written to `gradient`: in the rows, and below them in the centers.
PilotLoss ridge_loss(Backend& backend, const Kernel& kernel, const Sample& sample,
                     Matrix<const double> centers, double ridge, Matrix<double> gradient);

/// -2 log p(y) per value, up to a constant, for a Gaussian process with covariance s (K + ridge / weights)
/// and the best s: log(y' A^-1 y) + log det(A) / m. It is log |y|^2 for pure noise. The rows are cut into
/// `blocks` that count as independent, which makes the cost linear in their number. An empty `gradient` is
/// skipped.
PilotLoss evidence_loss(Backend& backend, const Kernel& kernel, const Sample& sample, Index blocks,
                        double ridge, Matrix<double> gradient);

}  // namespace greedy
