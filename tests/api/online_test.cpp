#include <unistd.h>

#include <Eigen/Cholesky>

#include "support/support.hpp"

namespace greedy::test {
namespace {

class Streams : public testing::Test {
 protected:
  static VectorXd run(OnlineRegressor& learner, const MatrixXd& x, const VectorXd& y) {
    VectorXd predictions(y.size());
    learner.predict_then_learn(view(x), view(y), view(predictions));
    return predictions;
  }

  VectorXd run(const OnlineOptions& options, const MatrixXd& x, const VectorXd& y) {
    OnlineRegressor learner(context_, x.cols(), options);
    return run(learner, x, y);
  }

  static double mean_square(const VectorXd& values) { return std::pow(rms(values), 2); }
  static double variance(const VectorXd& values) { return mean_square(values.array() - values.mean()); }

  static std::vector<OnlineOptions> every_method(const Ftl& options) {
    return {options, options.as<OnlineMethod::sokr>(), options.as<OnlineMethod::fokr>(),
            options.as<OnlineMethod::nogd>(), options.as<OnlineMethod::sketched_ftl>()};
  }

  Context context_;
  MatrixXd x_ = random_matrix(400, 3, 1);
  VectorXd y_ = smooth_target(x_);
};

TEST_F(Streams, FtlIsKernelRidgeRegressionOnItsLandmarks) {
  const MatrixXd landmarks = random_matrix(15, 3, 2);
  OnlineRegressor learner(context_, 3,
                          Ftl{.kernel = gaussian(2),
                              .ridge = 0.3,
                              .drift = 0,
                              .landmarks = view(landmarks),
                              .fit_intercept = false});
  learner.learn(view(x_), view(y_));
  const MatrixXd cross = textbook_kernel(gaussian(2), x_, landmarks);
  const MatrixXd normal =
      cross.transpose() * cross + 0.3 * textbook_kernel(gaussian(2), landmarks, landmarks);
  EXPECT_TRUE(near(to_vector(learner.snapshot().parameters().coefficients),
                   normal.llt().solve(cross.transpose() * y_), 1e-7));
}

TEST_F(Streams, ASketchThatHoldsEverythingIsExact) {
  const Ftl base{.kernel = gaussian(1), .budget = 6, .feature_map = FeatureMap::fourier};
  Ftl sketched = base;
  sketched.sketch_size = 8;
  Ftl exact = base;
  exact.drift = 0;
  EXPECT_TRUE(
      near(run(sketched.as<OnlineMethod::sokr>(), x_, y_), run(base.as<OnlineMethod::fokr>(), x_, y_), 1e-6));
  EXPECT_TRUE(near(run(sketched.as<OnlineMethod::sketched_ftl>(), x_, y_), run(exact, x_, y_), 1e-5));
}

// After one step from zero on (x0, 1), NOGD predicts step * phi(x0)'phi(x) / max(1, |phi(x0)|^2).
TEST_F(Streams, FourierFeaturesApproximateTheirKernel) {
  for (const Kernel& kernel :
       {gaussian(0.7), multiscale(3), matern12(1), matern32(1), matern52(1), inverse_multiquadric(3)}) {
    OnlineRegressor learner(context_, 3,
                            Nogd{.kernel = kernel,
                                 .budget = 30'000,
                                 .step = 1,
                                 .feature_map = FeatureMap::fourier,
                                 .fit_intercept = false});
    learner.learn_one(std::array{x_(0, 0), x_(0, 1), x_(0, 2)}, 1);
    EXPECT_TRUE(
        near(predict(context_, learner.snapshot(), x_), textbook_kernel(kernel, x_, x_.topRows(1)), 0.03));
  }
}

TEST_F(Streams, EveryKernelLearnsAndResumes) {
  for (const Kernel& kernel : {matern12(), matern32(0.5), matern52().with_length_scales({1, 5, 2}),
                               inverse_multiquadric(), wendland(), wendland().with_length_scales({5})}) {
    OnlineRegressor learner(context_, 3, Ftl{.kernel = kernel, .budget = 100, .ridge = 1e-3});
    learner.learn(view(x_), view(y_));
    const Model model = OnlineRegressor(context_, learner.state()).snapshot();
    EXPECT_EQ(model.parameters(), learner.snapshot().parameters());
    EXPECT_NEAR(learner.predict_one(std::array{0.1, 0.2, 0.3}), model.predict_one(std::array{0.1, 0.2, 0.3}),
                1e-8);
    EXPECT_LT(rms(predict(context_, model, x_) - y_), 0.25) << name(kernel.family);
  }
}

TEST_F(Streams, ResumesFromAFileAtEveryRow) {
  const auto path =
      std::filesystem::temp_directory_path() / ("greedy_checkpoint_" + std::to_string(getpid()));
  for (const OnlineOptions& options : every_method({.budget = 60})) {
    OnlineRegressor unbroken(context_, 3, options);
    OnlineRegressor resumed(context_, 3, options);
    for (Index i = 0; i < 100; ++i) {
      save(resumed, path);
      resumed = resume(context_, path);
      const std::array row{x_(i, 0), x_(i, 1), x_(i, 2)};
      const double expected = unbroken.predict_one(row);
      ASSERT_NEAR(predict(context_, load(path), x_.row(i))[0], expected, 1e-8) << i;
      ASSERT_NEAR(unbroken.learn_one(row, y_[i]), expected, 1e-10) << i;
      ASSERT_NEAR(resumed.learn_one(row, y_[i]), expected, 1e-10) << i;
    }
  }
  save(load(path), path);
  EXPECT_THAT([&] { resume(context_, path); }, throws<FileError>("not the checkpoint"));
  std::filesystem::remove(path);
}

TEST_F(Streams, ADamagedStateIsRefused) {
  OnlineRegressor learner(context_, 3, Sokr{.budget = 8});
  learner.learn(view(x_), view(y_));
  for (const auto& [key, values] : learner.state()) {
    OnlineState damaged = learner.state();
    damaged[key].push_back(0);
    EXPECT_THAT([&] { OnlineRegressor(context_, damaged); }, throws<DataError>(key));
  }
}

TEST_F(Streams, AMillionRowsLeaveWeightsBoundedAndSokrNearFokr) {
  constexpr Index kRows = 100'000;
  std::vector<OnlineRegressor> learners;
  const Ftl options{.kernel = gaussian(0.5), .budget = 30};
  learners.emplace_back(context_, 4, Sokr{.kernel = options.kernel, .budget = 30, .sketch_size = 5});
  for (const OnlineOptions& other : every_method(options)) {
    if (!std::holds_alternative<Sokr>(other)) learners.emplace_back(context_, 4, other);
  }
  std::map<OnlineMethod, double> last_loss;
  for (unsigned tenth = 0; tenth < 10; ++tenth) {
    const MatrixXd x = random_matrix(kRows, 4, tenth);
    const VectorXd y = smooth_target(x) + 0.5 * random_matrix(kRows, 1, 10 + tenth);
    for (OnlineRegressor& learner : learners) {
      last_loss[learner.method()] = mean_square(run(learner, x, y) - y) / variance(y);
    }
  }
  for (const OnlineRegressor& learner : learners) {
    EXPECT_LT(to_vector(learner.state().at("weights")).norm(), 50) << name(learner.method());
    EXPECT_LT(last_loss[learner.method()], 0.5) << name(learner.method());
  }
  EXPECT_LT(last_loss[OnlineMethod::sokr], 1.1 * last_loss[OnlineMethod::fokr]);
}

TEST_F(Streams, HardStreamsStayFiniteAndTheDefaultLearnsThem) {
  constexpr Index kRows = 6000;
  const MatrixXd shuffled = random_matrix(kRows, 2, 3);
  MatrixXd long_runs = shuffled;
  long_runs.topRows(2000).rowwise() = shuffled.row(0);
  long_runs.middleRows(3000, 2000).rowwise() = shuffled.row(1);
  const std::vector<std::pair<const char*, MatrixXd>> streams{
      {"sorted", VectorXd::LinSpaced(kRows, -2, 2)},
      {"long runs", long_runs},
      {"eight distinct rows", shuffled.topRows(8).replicate(kRows / 8, 1)},
      {"zero targets first", shuffled}};
  for (const auto& [label, x] : streams) {
    VectorXd y = smooth_target(x);
    if (x == streams.back().second.leftCols(x.cols())) y.head(1000).setZero();
    for (const Kernel& kernel : {multiscale(), gaussian(1)}) {
      for (const OnlineOptions& options : every_method({.kernel = kernel, .budget = 40})) {
        EXPECT_LT(run(options, x, y).lpNorm<Eigen::Infinity>(), 100) << label;
      }
    }
    EXPECT_LT(mean_square(run(Ftl{}, x, y) - y), 0.05 * variance(y)) << label;
  }
}

TEST_F(Streams, TheDefaultIgnoresUnitsAndBeatsNogdWhenTheTargetFlips) {
  x_ = random_matrix(4000, 3, 4);
  y_ = smooth_target(x_);
  y_.tail(2000) *= -1;
  const VectorXd plain = run(Ftl{}, x_, y_);
  EXPECT_LT(mean_square(plain - y_), mean_square(run(Nogd{}, x_, y_) - y_));

  const MatrixXd raw =
      (x_ * Eigen::Vector3d(1e6, 1, 1e-6).asDiagonal()).rowwise() + Eigen::RowVector3d(0, 1000, 0);
  const VectorXd rescaled = (run(Ftl{}, raw, (1e3 * y_.array() + 1e6).eval()).array() - 1e6) / 1e3;
  EXPECT_TRUE(near(rescaled.tail(3999), plain.tail(3999), 1e-5));
}

TEST_F(Streams, GivenLandmarksScaleAFeatureThatStartsOutConstant) {
  const MatrixXd landmarks = random_matrix(40, 3, 5);
  x_.col(0).head(100).setZero();
  y_ = smooth_target(x_);
  OnlineRegressor learner(context_, 3, Ftl{.landmarks = view(landmarks)});
  learner.learn(view(x_), view(y_));
  EXPECT_NEAR(learner.snapshot().parameters().scale[0], 1 / std::sqrt(variance(landmarks.col(0))), 1e-12);
  EXPECT_LE(learner.coverage(), 1);
}

TEST_F(Streams, AFeatureThatMovesAfterTheLandmarksAreChosenIsStillLearned) {
  x_ = random_matrix(5000, 6, 6);
  x_.col(2).head(1000).setZero();
  y_ = x_.col(0).array().sin() + x_.col(2).array();
  EXPECT_LT(mean_square((run(Ftl{}, x_, y_) - y_).tail(1000)), 0.1 * variance(x_.col(2).tail(1000)));
}

TEST_F(Streams, TheChosenMethodTakesOverEvenIfTheBudgetNeverFills) {
  x_ = x_.leftCols(1).eval();
  const VectorXd slow = run(Nogd{.kernel = gaussian(1), .budget = 50, .step = 0.01}, x_, y_);
  const VectorXd fast = run(Nogd{.kernel = gaussian(1), .budget = 50, .step = 1}, x_, y_);
  EXPECT_EQ(slow.head(201), fast.head(201));
  EXPECT_NE(slow[201], fast[201]);
}

TEST_F(Streams, LeadersStayAccurateOnTheLargestPolynomialFeaturesThatTheyAccept) {
  const MatrixXd x = 39 * random_matrix(3000, 3, 7);
  const VectorXd y = x.col(0).cwiseProduct(x.col(1)) / 1000;
  for (const Index budget : {15, 40}) {
    const Ftl options{.kernel = polynomial(3, 1), .budget = budget};
    for (const OnlineOptions& method :
         {OnlineOptions(options), OnlineOptions(options.as<OnlineMethod::sketched_ftl>())}) {
      EXPECT_LT(mean_square((run(method, x, y) - y).tail(500)), variance(y));
      EXPECT_THROW(run(method, 1.1 * x, y), DataError);
    }
  }
}

TEST_F(Streams, PredictionsMayOverwriteTheTargets) {
  const VectorXd expected = run(Ftl{}, x_, y_);
  OnlineRegressor(context_, 3).predict_then_learn(view(x_), view(y_), view(y_));
  EXPECT_EQ(y_, expected);
}

TEST_F(Streams, CoverageCollapsesWhenTheStreamLeavesItsLandmarks) {
  OnlineRegressor learner(context_, 3, Ftl{.kernel = gaussian(0.5), .budget = 40});
  learner.learn(view(x_), view(y_));
  EXPECT_GT(learner.coverage(), 0.95);
  x_.array() += 10;
  learner.learn(view(x_), view(y_));
  EXPECT_LT(learner.coverage(), 1e-6);
}

TEST_F(Streams, ABadRowIsLocatedAndLeavesTheLearnerAsItWas) {
  OnlineRegressor learner(context_, 3, Ftl{.kernel = polynomial(7, 1), .budget = 20});
  learner.learn(view(x_), view(y_));
  const OnlineState before = learner.state();
  y_[399] = INFINITY;
  EXPECT_THAT([&] { learner.learn(view(x_), view(y_)); }, throws<DataError>("y has an infinity at row 399"));
  x_(300, 1) = 30;
  EXPECT_THAT([&] { learner.learn(view(x_), view(y_)); },
              throws<DataError>("for these settings, at row 300, column 1"));
  EXPECT_THAT([&] { learner.learn_one(std::array{1.0, 2.0}, 0); },
              throws<DataError>("x has 2 columns, but needs 3"));
  EXPECT_EQ(learner.state(), before);
}

TEST_F(Streams, UnusedAndImpossibleSettingsAreNamed) {
  const std::vector<std::pair<OnlineOptions, const char*>> cases{
      {Ftl{.step = 1}, "ftl does not use step"},
      {Nogd{.sketch_size = 4}, "nogd does not use sketch_size"},
      {Sokr{.drift = 0}, "sokr does not use drift"},
      {Fokr{.published = true}, "fokr does not use published"},
      {Sokr{.published = true}, "needs a step"},
      {Nogd{.step = 2}, "step must be in (0, 2)"},
      {Ftl{.ridge = 0}, "ridge"},
      {Ftl{.budget = 0}, "budget"},
      {Ftl{.kernel = polynomial(2)}, "needs a gamma"},
      {Ftl{.kernel = cosine(1)}, "positive definite"},
      {Ftl{.budget = 3, .landmarks = view(x_)}, "not both"}};
  for (const auto& each : cases) {
    EXPECT_THAT([&] { OnlineRegressor(context_, 3, each.first); }, throws<SettingError>(each.second));
  }
  EXPECT_THAT([&] { OnlineRegressor(context_, 3, Ftl{.budget = 10'000'000}); },
              throws<MemoryError>("memory budget"));
}

}  // namespace
}  // namespace greedy::test
