// The Huber and logistic losses through `fit`, against their conditions of optimality.
#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

class ConvexFit : public Conformance {
 protected:
  [[nodiscard]] VectorXd label_errors(const Model& model) {
    return (labels_.array() > 0).cast<double>() -
           predict(context_, model, x_).unaryExpr(&probability).array();
  }

  MatrixXd x_ = random_matrix(60, 2, 1);
  MatrixXd centers_ = random_matrix(4, 2, 2);
  VectorXd weights_ = random_matrix(60, 1, 3).array() + 1.5;
  VectorXd y_ = smooth_target(x_) + 2 * random_matrix(60, 1, 4);
  VectorXd labels_ = y_.array().sign();
  /// Times the errors, it gives minus the gradient in the coefficients.
  MatrixXd pull_ = textbook_kernel(gaussian(2), centers_, x_) * weights_.asDiagonal();
  Rpsgla paper_{.kernel = gaussian(2),
                .atoms_per_step = 4,
                .max_iterations = 2,
                .centers = view(centers_),
                .weights = view(weights_),
                .clip = false};
};

TEST_F(ConvexFit, RpsglaMinimizesTheLogisticLoss) {
  paper_.loss = Loss::logistic;
  const auto [model, summary] = fit(context_, view(x_), view(labels_), paper_);
  EXPECT_THAT(model.parameters().labels, testing::ElementsAre(-1, 1));
  EXPECT_TRUE(near(pull_ * label_errors(model), VectorXd::Zero(4), 1e-4));
  const double log_loss =
      -weights_.dot((1 - label_errors(model).array().abs()).log().matrix()) / weights_.sum();
  EXPECT_NEAR(summary.train_log_loss.value_or(0), log_loss, 1e-12);
}

TEST_F(ConvexFit, RpsglaMinimizesTheHuberLoss) {
  paper_.loss = Loss::huber;
  y_.head(3).array() += 100;
  paper_.fit_intercept = false;
  const auto [model, summary] = fit(context_, view(x_), view(y_), paper_);
  const double threshold = summary.huber_thresholds.at(0);
  const VectorXd errors = y_ - predict(context_, model, x_);
  EXPECT_LT(threshold, 4);
  EXPECT_TRUE(near(pull_ * errors.cwiseMax(-threshold).cwiseMin(threshold), VectorXd::Zero(4), 1e-4));
  EXPECT_NEAR(summary.train_max_error, errors.cwiseAbs().maxCoeff(), 1e-10);
}

TEST_F(ConvexFit, ForwardMinimizesThePenalizedLogisticLoss) {
  const Forward options{.kernel = gaussian(2),
                        .ridge = 0.3,
                        .loss = Loss::logistic,
                        .centers = view(centers_),
                        .weights = view(weights_)};
  const Model model = fit(context_, view(x_), view(labels_), options).model;
  const VectorXd penalty =
      0.3 * textbook_kernel(gaussian(2), centers_, centers_) * to_vector(model.parameters().coefficients);
  // Newton stops about 1e-8 of the objective above its least, where the gradient is of the order of the root.
  EXPECT_TRUE(near(pull_ * label_errors(model), penalty, 1e-3));
  const double share = weights_.dot((labels_.array() > 0).cast<double>().matrix()) / weights_.sum();
  EXPECT_NEAR(probability(model.parameters().intercept[0]), share, 1e-14);
}

}  // namespace
}  // namespace greedy::test
