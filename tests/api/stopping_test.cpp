#include "support/fit_fixture.hpp"

namespace greedy::test {
namespace {

using Stopping = FitFixture;

TEST_F(Stopping, AStatedNumberOfIterationsIsRunOnAllRows) {
  const auto [model, summary] = run(Rpsgla{.kernel = gaussian(1e-3), .max_iterations = 40});
  EXPECT_EQ(summary.stop_reason, StopReason::iteration_limit);
  EXPECT_EQ(summary.iterations, 40);
  EXPECT_EQ(summary.held_out_rows, 0);
  ASSERT_EQ(summary.history.size(), 40);
  for (std::size_t i = 1; i < 40; ++i) {
    EXPECT_LE(summary.history[i].train_rmse, summary.history[i - 1].train_rmse * (1 + 1e-9));
  }
}

TEST_F(Stopping, TheCenterLimitIsMetExactly) {
  const Rpsgla options{.kernel = gaussian(4), .atoms_per_step = 8, .max_iterations = 300, .max_centers = 21};
  for (const FitOptions& method : {FitOptions(options), FitOptions(options.as<Method::osgla>())}) {
    const auto [model, summary] = run(method);
    EXPECT_EQ(summary.stop_reason, StopReason::center_limit);
    EXPECT_EQ(model.center_count(), 21);
  }
}

TEST_F(Stopping, ToleranceStopsAtTheFirstIterateWithinIt) {
  const auto [model, summary] = run(Rpsgla{.kernel = gaussian(4), .tolerance = 0.01});
  const double goal = 0.01 * rms(y_.array() - y_.mean());
  EXPECT_EQ(summary.stop_reason, StopReason::tolerance);
  EXPECT_LE(rms(errors(model)), goal);
  EXPECT_GT(summary.history.rbegin()[1].train_rmse, goal);
}

TEST_F(Stopping, MaxErrorHoldsOnEveryRowInTheCallersUnits) {
  y_ *= 1000;
  const auto [model, summary] = run(Osgla{.atoms_per_step = 4, .max_error = 5});
  EXPECT_EQ(summary.stop_reason, StopReason::max_error);
  EXPECT_THAT(errors(model).lpNorm<Eigen::Infinity>(), testing::AllOf(testing::Le(5), testing::Gt(0.5)));
}

TEST_F(Stopping, AGoalOutOfReachEndsInStagnation) {
  EXPECT_EQ(run(Rpsgla{.kernel = polynomial(1, 1), .tolerance = 1e-6}).summary.stop_reason,
            StopReason::stagnation);
}

TEST_F(Stopping, ValidationReturnsItsBestIterate) {
  y_ += noise_;
  const MatrixXd held_x = random_matrix(200, 2, 3);
  const VectorXd held_y = smooth_target(held_x);
  const auto [model, summary] = run(Osgla{
      .kernel = gaussian(8), .atoms_per_step = 4, .validation = ValidationSet{view(held_x), view(held_y)}});
  const Iteration best = std::ranges::min(summary.history, {}, &Iteration::validation_rmse);
  EXPECT_EQ(summary.stop_reason, StopReason::validation);
  EXPECT_EQ(summary.held_out_rows, 0);
  EXPECT_EQ(summary.iterations, best.number);
  EXPECT_LT(summary.iterations, std::ssize(summary.history));
  EXPECT_NEAR(rms(predict(context_, model, held_x) - held_y), best.validation_rmse.value_or(NAN), 1e-10);
}

TEST_F(Stopping, TheValidationErrorFollowsRescaledSteps) {
  const Rpsgla options{.kernel = gaussian(3),
                       .max_iterations = 9,
                       .validation = ValidationSet{view(x_), view(y_)},
                       .clip = false};
  for (const Iteration& iteration : run(options).summary.history) {
    EXPECT_NEAR(iteration.validation_rmse.value_or(NAN), iteration.train_rmse, 1e-9);
  }
}

TEST_F(Stopping, ThePapersRuleFiresOnlyWhenItsInequalityHolds) {
  const Rpgla options{.kernel = gaussian(4),
                      .max_iterations = 30,
                      .paper_rule_from = 7,
                      .fit_intercept = false,
                      .clip = false};
  const auto slack = [&](const Model& model, const Summary& summary) {
    const MatrixXd columns = textbook_kernel(gaussian(4), x_, x_(summary.center_indices, Eigen::all));
    const double l1_norm =
        columns.colwise().norm().dot(to_vector(model.parameters().coefficients).cwiseAbs()) / std::sqrt(350);
    return std::pow(rms(y_), 2) - std::pow(rms(errors(model)), 2) - l1_norm;
  };
  const auto [small_model, small] = run(options);
  EXPECT_EQ(small.stop_reason, StopReason::iteration_limit);
  EXPECT_LT(slack(small_model, small), 0);

  y_ *= 10;
  const auto [model, summary] = run(options);
  EXPECT_EQ(summary.stop_reason, StopReason::paper_rule);
  EXPECT_EQ(summary.iterations, 7);
  EXPECT_GT(slack(model, summary), 0);
}

TEST_F(Stopping, ADictionaryOfZeroAtomsIsExhausted) {
  const MatrixXd far_away = MatrixXd::Constant(3, 2, 1e6);
  const auto [model, summary] =
      run(Rpsgla{.kernel = gaussian(1), .max_iterations = 5, .centers = view(far_away)});
  EXPECT_EQ(summary.stop_reason, StopReason::exhausted);
  EXPECT_EQ(model.center_count(), 0);
}

TEST_F(Stopping, ACancelledFitReturnsItsModelSoFar) {
  Rpsgla options{.kernel = gaussian(4), .max_iterations = 3};
  const Model expected = run(options).model;
  options.max_iterations = 50;
  options.progress = [](const Progress& progress) { return progress.iteration.number < 3; };
  const auto [model, summary] = run(options);
  EXPECT_EQ(summary.stop_reason, StopReason::cancelled);
  EXPECT_EQ(model.parameters(), expected.parameters());
}

TEST_F(Stopping, CancellingWhileGammaIsChosenEndsTheWholeFit) {
  int last_pass = 0;
  const auto [model, summary] = run(Rpsgla{.progress = [&](const Progress& progress) {
    last_pass = progress.pass;
    return progress.pass < 2;
  }});
  EXPECT_EQ(summary.stop_reason, StopReason::cancelled);
  EXPECT_EQ(last_pass, 2);
  EXPECT_LT(summary.train_rmse, 0.1);
}

}  // namespace
}  // namespace greedy::test
