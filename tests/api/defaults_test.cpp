// What the library chooses when the caller does not.
#include "support/fit_fixture.hpp"

namespace greedy::test {
namespace {

using Defaults = FitFixture;

class EitherDefault : public FitFixture, public testing::WithParamInterface<FitOptions> {};
INSTANTIATE_TEST_SUITE_P(Methods, EitherDefault, testing::Values(Auto{}, Rpsgla{}),
                         [](const auto& each) { return each.index == 0 ? "Auto" : "Rpsgla"; });

TEST_F(Defaults, FitsWellAndReportsCentersInTheCallersUnits) {
  x_.col(0) = 1e6 * x_.col(0).array() + 3e9;
  x_.col(1) *= 1e-6;
  const auto [model, summary] = run(Rpsgla{});
  EXPECT_EQ(summary.held_out_rows, 50);
  EXPECT_LT(summary.train_rmse, 0.01);
  EXPECT_NEAR(summary.train_rmse, rms(errors(model)), 1e-9);
  EXPECT_EQ(MatrixXd::Map(model.parameters().centers.data(), 2, model.center_count()).transpose(),
            x_(summary.center_indices, Eigen::all));
}

TEST_P(EitherDefault, OneWildValueOrAConstantFeatureHidesNothing) {
  x_.conservativeResize(Eigen::NoChange, 3);
  x_.col(2).setConstant(0.1);
  x_(5, 0) = 1e12;
  const Model model = run(GetParam()).model;
  EXPECT_LT(rms(errors(model).tail(340)), 0.02);
  EXPECT_EQ(model.parameters().scale[2], 0);
}

TEST_P(EitherDefault, ARareFeatureKeepsAScale) {
  x_.col(1).setZero();
  x_(9, 1) = 1;
  EXPECT_NEAR(run(GetParam()).model.parameters().scale[1], 350 / std::sqrt(349), 1e-9);
}

TEST_F(Defaults, TheTargetsOffsetAndUnitDoNotMatter) {
  const Rpsgla options{.kernel = gaussian(30), .atoms_per_step = 4, .max_iterations = 20};
  const double expected = run(options).summary.train_rmse;
  const VectorXd plain = y_;
  for (const auto& [unit, offset] : {std::pair{1.0, 1e6}, {1e200, 0}, {1e-200, 0}}) {
    y_ = unit * plain.array() + offset;
    EXPECT_NEAR(run(options).summary.train_rmse / unit, expected, 1e-8);
  }
}

TEST_P(EitherDefault, PureNoiseGivesAboutTheMean) {
  y_ = noise_;
  const Model model = run(GetParam()).model;
  EXPECT_LT(rms(predict(context_, model, random_matrix(500, 2, 5))), 0.35 * rms(noise_));
}

TEST_P(EitherDefault, TinyAndDegenerateSamples) {
  for (const Index rows : {1, 2, 3, 10, 21}) {
    const auto [model, summary] = fit(context_, view(x_.topRows(rows)), view(y_.head(rows)), Rpsgla{});
    EXPECT_LE(summary.train_rmse, rms(y_.head(rows).array() - y_.head(rows).mean()) + 1e-15);
  }
  x_.setOnes();
  EXPECT_NEAR(predict(context_, run(GetParam()).model, x_)[0], y_.mean(), 0.05);
}

TEST_P(EitherDefault, EveryLevelOfAReplicatedExperimentIsLearned) {
  for (Index i = 0; i < x_.rows(); ++i) {
    x_.row(i).setConstant(static_cast<double>(i % 7));
    y_[i] = noise_[i % 7];
  }
  EXPECT_LT(run(GetParam()).summary.train_rmse, 1e-3);
}

TEST_F(Defaults, ALargeGroupOfRepeatsDoesNotTakeOverValidation) {
  x_.topRows(160).setZero();
  y_ = smooth_target(x_);
  for (std::uint64_t seed = 0; seed < 25; ++seed) {
    EXPECT_LT(run(Rpsgla{.seed = seed}).summary.train_rmse, 0.02) << seed;
  }
}

TEST_P(EitherDefault, SmallNoisySamplesAreNotInterpolated) {
  const MatrixXd queries = 0.9 * random_matrix(200, 1, 0);
  const auto truth = [](const MatrixXd& x) -> VectorXd { return (3 * x.array()).sin(); };
  for (unsigned seed = 1; seed <= 20; ++seed) {
    x_ = random_matrix(24, 1, seed);
    y_ = truth(x_) + 0.35 * random_matrix(24, 1, 100 + seed);
    const Model model = run(GetParam()).model;
    if (model.center_count() == 0) continue;  // Three validation rows can favor the mean by chance.
    EXPECT_LT(rms(predict(context_, model, queries) - truth(queries)), rms(truth(queries))) << seed;
  }
}

TEST_F(Defaults, AHomogeneousPolynomialKeepsItsOrigin) {
  x_.array() += 3;
  y_ = x_ * Eigen::Vector2d(1, 2);
  EXPECT_LT(
      run(Rpsgla{.kernel = polynomial(1, {}, 0), .fit_intercept = false, .clip = false}).summary.train_rmse,
      1e-9);
}

TEST_F(Defaults, PredictionsAreTruncatedUnlessToldOtherwise) {
  Osgla options{.kernel = polynomial(3, 1), .max_iterations = 3};
  const MatrixXd far = MatrixXd::Constant(1, 2, -50);
  const double bound = (y_.array() - y_.mean()).abs().maxCoeff();
  EXPECT_NEAR(predict(context_, run(options).model, far)[0], y_.mean() + bound, 1e-12);
  options.clip_bound = 7;
  EXPECT_NEAR(predict(context_, run(options).model, far)[0], y_.mean() + 7, 1e-12);
  options.clip_bound.reset();
  options.clip = false;
  EXPECT_GT(predict(context_, run(options).model, far)[0], 1e4);
}

TEST_F(Defaults, RelativeGammaMultipliesTheLibrarysChoice) {
  const double chosen = run(Rpsgla{.max_iterations = 10}).model.parameters().kernel.gamma.value_or(NAN);
  const auto [model, summary] = run(Rpsgla{.relative_gamma = 3, .max_iterations = 10});
  EXPECT_EQ(model.parameters().kernel.gamma, 3 * chosen);
  EXPECT_EQ(summary.held_out_rows, 0);
}

TEST_F(Defaults, TheSeedAloneDecidesTheSample) {
  const auto with_seed = [&](std::uint64_t seed) {
    return run(Rpsgla{.candidates = 64, .seed = seed}).model.parameters();
  };
  EXPECT_EQ(with_seed(1), with_seed(1));
  EXPECT_NE(with_seed(1), with_seed(2));
}

TEST_F(Defaults, CandidatesAreDrawnInProportionToTheSquaredResidual) {
  const Eigen::Vector4d x{0, 10, 20, 30};
  const Eigen::Vector4d y{1, -2, 0, 3};
  constexpr int kDraws = 2800;
  Eigen::Vector4d counts = Eigen::Vector4d::Zero();
  for (std::uint64_t seed = 0; seed < kDraws; ++seed) {
    const Rpsgla options{
        .kernel = gaussian(1), .max_iterations = 1, .candidates = 1, .fit_intercept = false, .seed = seed};
    ++counts[fit(context_, view(x), view(y), options).summary.center_indices.at(0)];
  }
  const Eigen::Vector4d expected = kDraws * y.cwiseAbs2() / y.squaredNorm();
  EXPECT_TRUE(near(counts, expected, 4 * expected.cwiseSqrt()));
}

TEST_F(Defaults, WeaknessSparesDoubleSweeps) {
  x_ = random_matrix(350, 1, 6);
  y_ = smooth_target(x_) + noise_;
  const VectorXd crowded = VectorXd::LinSpaced(2000, -0.01, 0.01);  // Neighbors score almost alike.
  Rpsgla options{.kernel = gaussian(1),
                 .atoms_per_step = 5,
                 .max_iterations = 30,
                 .centers = view(crowded),
                 .storage = Storage::recomputed};
  const Summary exact = run(options).summary;
  options.weakness = 0.5;
  const Summary weak = run(options).summary;
  EXPECT_LT(weak.double_sweeps, exact.double_sweeps);
  EXPECT_NEAR(weak.train_rmse, exact.train_rmse, 0.01 * exact.train_rmse);
}

TEST_F(Defaults, StorageFollowsTheMemoryBudget) {
  x_ = random_matrix(1100, 60, 8);
  y_ = smooth_target(x_);
  const auto storage_within = [&](Index budget) {
    Context context({.memory_budget = budget});
    return fit(context, view(x_), view(y_), Rpsgla{.kernel = gaussian(0.02), .max_iterations = 5})
        .summary.storage;
  };
  EXPECT_EQ(storage_within(64 << 20), Storage::stored_half);
  EXPECT_EQ(storage_within(3 << 20), Storage::recomputed);
  EXPECT_EQ(fit(context_, view(x_.topRows(300)), view(y_.head(300)), Rpsgla{}).summary.storage,
            Storage::stored_double);
}

TEST_F(Defaults, AVeryLightRowDoesNotEndScreening) {
  x_ = random_matrix(1500, 3, 8);
  x_.row(0).setConstant(3);
  VectorXd weights = VectorXd::Ones(1500);
  weights[0] = 1e-4;
  const Rpsgla options{.kernel = gaussian(8), .max_iterations = 5, .weights = view(weights)};
  EXPECT_EQ(fit(context_, view(x_), view(smooth_target(x_)), options).summary.double_sweeps, 0);
}

TEST_F(Defaults, OsglaLimitsItsCentersToTheBudget) {
  Context small({.memory_budget = 500 << 10});
  const auto [model, summary] = fit(small, view(x_), view(y_), Osgla{.kernel = gaussian(20)});
  EXPECT_EQ(summary.stop_reason, StopReason::center_limit);
  EXPECT_LT(summary.max_centers.value_or(350), 100);
}

TEST_F(Defaults, AFitThatIsAcceptedStaysWithinItsBudget) {
  const Rpsgla base{.atoms_per_step = 40, .max_iterations = 3};
  Rpsgla sampled = base;
  sampled.candidates = 300;
  for (const FitOptions& options :
       {FitOptions(base), FitOptions(sampled), FitOptions(base.as<Method::osgla>())}) {
    int accepted = 0;
    for (Index budget = 100 << 10; budget < 3 << 20; budget += budget / 16) {
      Context context({.memory_budget = budget});
      try {
        fit(context, view(x_), view(y_), options);
        ++accepted;
      } catch (const MemoryError& error) {
        EXPECT_THAT(error.what(), testing::StartsWith("this fit needs"));
      }
    }
    EXPECT_GT(accepted, 5);
  }
}

}  // namespace
}  // namespace greedy::test
