// Robust regression and classification on data whose truth is known.
#include "support/fit_fixture.hpp"

namespace greedy::test {
namespace {

class Losses : public FitFixture {
 protected:
  /// Drawn with the log odds 3 smooth_target(x).
  static VectorXd labels_for(const MatrixXd& x) {
    const Eigen::ArrayXd draws = (random_matrix(x.rows(), 1, 7).array() + 1) / 2;
    return (draws < (3 * smooth_target(x)).unaryExpr(&probability).array()).cast<double>();
  }

  double probability_error(const Model& model) {
    return rms(predict(context_, model, test_).unaryExpr(&probability) -
               (3 * smooth_target(test_)).unaryExpr(&probability));
  }
  double error(const Model& model) { return rms(predict(context_, model, test_) - smooth_target(test_)); }

  MatrixXd test_ = random_matrix(500, 2, 9);
};

TEST_F(Losses, HuberResistsWildTargetsInEveryMethod) {
  x_ = random_matrix(800, 2, 1);
  y_ = smooth_target(x_) + random_matrix(800, 1, 2) / 10;
  y_.head(40).array() += 8;
  const auto check = [&](auto options) {
    const Model squared = run(options).model;
    options.loss = Loss::huber;
    const auto [model, summary] = run(options);
    EXPECT_LT(error(model), error(squared) / 4) << name(summary.method);
    EXPECT_NEAR(summary.train_rmse, rms(errors(model)), 1e-12);
    return model;
  };
  const Model model = check(Auto{});
  check(Rpsgla{});
  check(Rpsgla{.refit = true});
  EXPECT_LT(error(refit(context_, model, view(x_), view(y_), {.loss = Loss::huber}).model), 0.05);
}

TEST_F(Losses, HuberFollowsACleanSkewedTarget) {
  const auto skewed = [](const MatrixXd& x) { return VectorXd((4 * x.col(0) + 2 * x.col(1)).array().exp()); };
  x_ = random_matrix(1500, 2, 1);
  y_ = skewed(x_) + random_matrix(1500, 1, 2) / 10;
  const VectorXd truth = skewed(test_ * 0.9);
  EXPECT_LT(rms(predict(context_, run(Auto{.loss = Loss::huber}).model, test_ * 0.9) - truth),
            rms(truth) / 100);
}

TEST_F(Losses, OneHugeTargetDoesNotMoveAHuberFit) {
  for (const FitOptions& options :
       {FitOptions(Auto{.loss = Loss::huber}), FitOptions(Rpsgla{.loss = Loss::huber})}) {
    y_ = smooth_target(x_) + noise_ / 10;
    y_[7] = 1e6;
    EXPECT_LT(error(run(options).model), 0.1);
    y_.setConstant(3);
    y_[7] = 1e6;
    // With no noise to set a scale, the threshold is a hundredth of the miss.
    EXPECT_LT(rms(predict(context_, run(options).model, test_).array() - 3), (y_.mean() - 3) / 100);
  }
}

// On 300 such rows, scikit-learn's Gaussian process classifier is off by 0.07 to 0.09.
TEST_F(Losses, LogisticFitsAreCalibrated) {
  for (const auto& [rows, allowed] : {std::pair{300, 0.12}, {3000, 0.04}}) {
    x_ = random_matrix(rows, 2, 1);
    y_ = labels_for(x_);
    const Model model = run(Auto{.loss = Loss::logistic}).model;
    EXPECT_LT(probability_error(model), allowed) << rows;
    EXPECT_EQ(model.parameters().upper[0], HUGE_VAL);
    EXPECT_LT(probability_error(run(Rpsgla{.loss = Loss::logistic}).model), 1.5 * allowed) << rows;
    EXPECT_LT(probability_error(refit(context_, model, view(x_), view(y_), {.loss = Loss::logistic}).model),
              allowed);
  }
}

TEST_F(Losses, TheLogisticLossNeverRises) {
  y_ = labels_for(x_);
  double before = std::log(2);
  for (Index iterations = 1; iterations <= 20; ++iterations) {
    const Rpsgla options{
        .kernel = gaussian(3), .loss = Loss::logistic, .atoms_per_step = 3, .max_iterations = iterations};
    const double after = run(options).summary.train_log_loss.value_or(NAN);
    EXPECT_LT(after, std::exchange(before, after));
  }
}

TEST_F(Losses, RandomLabelsGiveTheirShareAndOppositeOutputsOppositeOdds) {
  y_ = (noise_.array() > 0.6).cast<double>();
  const Model model = run(Auto{.loss = Loss::logistic}).model;
  EXPECT_EQ(model.center_count(), 0);
  EXPECT_NEAR(probability(model.parameters().intercept[0]), y_.mean(), 1e-14);

  const MatrixXd both = (MatrixXd(350, 2) << labels_for(x_), 5 - 2 * labels_for(x_).array()).finished();
  for (const FitOptions& options :
       {FitOptions(Forward{.loss = Loss::logistic}), FitOptions(Rpsgla{.loss = Loss::logistic})}) {
    const Model pair = fit(context_, view(x_), view(both), options).model;
    EXPECT_THAT(pair.parameters().labels, testing::ElementsAre(0, 1, 3, 5));
    const MatrixXd odds = predict(context_, pair, test_).reshaped(2, 500);
    EXPECT_GT(rms(odds.row(0)), 1);
    EXPECT_TRUE(near(odds.row(0), -odds.row(1), 1e-3));
  }
}

TEST_F(Losses, ACancelledFitIsAsReported) {
  y_ = labels_for(x_);
  for (const Loss loss : {Loss::huber, Loss::logistic}) {
    for (int allowed = 1, calls = 1; calls == allowed;) {
      allowed *= 2;
      calls = 0;
      const auto [model, summary] =
          run(Auto{.loss = loss, .progress = [&](const Progress&) { return ++calls < allowed; }});
      const VectorXd values = predict(context_, model, x_);
      EXPECT_NEAR(summary.train_rmse,
                  rms((loss == Loss::huber ? values : values.unaryExpr(&probability)) - y_), 1e-9);
      EXPECT_EQ(summary.stop_reason == StopReason::cancelled, calls == allowed);
    }
  }
}

TEST_F(Losses, RefusesWhatItCannotUse) {
  const auto fitting = [&](const FitOptions& options) { return [&, options] { run(options); }; };
  EXPECT_THAT(fitting(Osgla{.loss = Loss::huber}), throws<SettingError>("only the squared loss"));
  EXPECT_THAT(fitting(Auto{.loss = Loss::huber, .max_error = 1}),
              throws<SettingError>("for the squared loss"));
  EXPECT_THAT(fitting(Auto{.loss = Loss::huber, .weights = view(noise_)}), throws<DataError>("is negative"));
  EXPECT_THAT(fitting(Auto{.loss = Loss::logistic}), throws<DataError>("y has more"));
  y_ = labels_for(x_);
  EXPECT_THAT(fitting(Auto{.loss = Loss::logistic, .validation = ValidationSet{view(x_), view(noise_)}}),
              throws<DataError>("validation y has others"));
  y_.setOnes();
  EXPECT_THAT(fitting(Rpsgla{.loss = Loss::logistic}), throws<DataError>("y has only one"));
}

}  // namespace
}  // namespace greedy::test
