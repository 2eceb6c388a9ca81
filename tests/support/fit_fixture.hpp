#pragma once

#include "support/support.hpp"

namespace greedy::test {

/// A small smooth problem, which each test bends to its purpose.
class FitFixture : public testing::Test {
 protected:
  FitResult run(const FitOptions& options) { return fit(context_, view(x_), view(y_), options); }
  VectorXd errors(const Model& model) { return predict(context_, model, x_) - y_; }

  Context context_;
  MatrixXd x_ = random_matrix(350, 2, 1);
  VectorXd y_ = smooth_target(x_);
  VectorXd noise_ = random_matrix(350, 1, 2);
};

}  // namespace greedy::test
