// Every online learner against the reference backend, and against what must hold on any backend.
#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

struct Learner {
  const char* name;
  OnlineOptions options;
};

const MatrixXd kLandmarks = random_matrix(9, 3, 9);

class Online : public Conformance, public testing::WithParamInterface<Learner> {
 protected:
  Online() {
    y_.col(0) = smooth_target(x_).array() + 2;
    x_.middleRows(3, 2).rowwise() = x_.row(1);  // Rows that are not admitted.
  }

  /// The predictions for rows [first, end), fed in calls of the given lengths in turn.
  MatrixXd feed(OnlineRegressor& learner, Index first, Index end,
                const std::vector<Index>& lengths = {1000}) const {
    MatrixXd predictions(end - first, y_.cols());
    for (Index row = first, call = 0; row < end; ++call) {
      const Index count = std::min(lengths[call % lengths.size()], end - row);
      learner.predict_then_learn(view(x_.middleRows(row, count)), view(y_.middleRows(row, count)),
                                 view(predictions.middleRows(row - first, count)));
      row += count;
    }
    return predictions;
  }

  OnlineRegressor create(Context& context) const { return {context, 3, options_}; }

  const OnlineOptions& options_ = GetParam().options;
  Index rows_ = std::visit([](const auto& options) { return options.kernel.gamma ? 36 : 62; }, options_);
  MatrixXd x_ = random_matrix(rows_, 3, 1);
  MatrixXd y_ =
      random_matrix(rows_, std::visit([](const auto& options) { return options.outputs; }, options_), 2);
};

TEST_P(Online, AgreesWithTheReferenceHoweverRowsArriveOrAreResumed) {
  OnlineRegressor plain = create(reference_);
  const MatrixXd expected = feed(plain, 0, rows_, {1});

  // The cuts fall inside the warm-up or the support phase, and after it.
  OnlineRegressor learner = create(context_);
  MatrixXd predictions(rows_, y_.cols());
  Index first = 0;
  for (const Index end : {Index{6}, rows_ - 8, rows_}) {
    predictions.middleRows(first, end - first) = feed(learner, first, end, {1, 19, 2});
    learner = OnlineRegressor(context_, learner.state());
    first = end;
  }
  EXPECT_EQ(learner.device(), device_under_test());
  EXPECT_EQ(learner.rows_seen(), rows_);
  EXPECT_TRUE(near(predictions, expected, 1e-8));

  const MatrixXd queries = random_matrix(5, 3, 3);
  MatrixXd direct(5, y_.cols());
  MatrixXd from_snapshot(5, y_.cols());
  learner.predict(view(queries), view(direct));
  plain.snapshot().predict(context_, view(queries), view(from_snapshot));
  EXPECT_TRUE(near(direct, from_snapshot, 1e-8));
}

TEST_P(Online, ATargetReachesOnlyLaterPredictions) {
  OnlineRegressor learner = create(context_);
  const MatrixXd before = feed(learner, 0, rows_);
  const Index changed = rows_ - 6;
  y_.row(changed).array() += 1e9;
  learner = create(context_);
  const MatrixXd after = feed(learner, 0, rows_);
  EXPECT_EQ(after.topRows(changed + 1), before.topRows(changed + 1));
  EXPECT_NE(after.row(changed + 1), before.row(changed + 1));
}

INSTANTIATE_TEST_SUITE_P(
    All, Online,
    testing::Values(
        Learner{"nogd", Nogd{.kernel = gaussian(1), .budget = 9, .outputs = 2}},
        Learner{"fokr", Fokr{.kernel = polynomial(3, 0.5), .budget = 8, .outputs = 2}},
        Learner{"sokr", Sokr{.kernel = gaussian(1), .budget = 11, .sketch_size = 3, .outputs = 2}},
        Learner{
            "sokr_fourier",
            Sokr{
                .kernel = multiscale(1), .budget = 37, .sketch_size = 4, .feature_map = FeatureMap::fourier}},
        Learner{"sokr_published",
                Sokr{.kernel = gaussian(1), .budget = 9, .sketch_size = 3, .step = 0.5, .published = true}},
        Learner{"sketched_ftl",
                SketchedFtl{.kernel = gaussian(1), .budget = 10, .sketch_size = 3, .outputs = 2}},
        Learner{"ftl_drifting",
                Ftl{.kernel = gaussian(1), .budget = 50, .drift = 0.01, .fit_intercept = false}},
        Learner{"ftl_landmarks", Ftl{.drift = 0, .landmarks = view(kLandmarks)}},
        Learner{"ftl_mixed", Ftl{.kernel = multiscale(1), .budget = 7, .outputs = 2}}),
    [](const testing::TestParamInfo<Learner>& each) { return each.param.name; });

TEST_F(Conformance, AStreamInTheBackendsMemoryScalesFeaturesThatStartToMove) {
  constexpr Index kRows = 112;
  MatrixXd x = random_matrix(kRows, 3, 4);
  x.col(1).head(53).setConstant(0.5);
  x.col(2).head(57).setConstant(7);
  x.col(2).tail(kRows - 57).setConstant(9);
  const VectorXd y = smooth_target(x);
  const Nogd options{.budget = 5};
  VectorXd expected(kRows);
  OnlineRegressor plain(reference_, 3, options);
  for (Index i = 0; i < kRows; ++i) {
    plain.predict_then_learn(view(x.middleRows(i, 1)), view(y.segment(i, 1)), view(expected.segment(i, 1)));
    plain = OnlineRegressor(reference_, plain.state());
  }

  const Buffer<double> stored_x = put(x);
  const Buffer<double> stored_y = put(y);
  const Buffer<double> predictions(backend_, kRows);
  OnlineRegressor learner(context_, 3, options);
  learner.predict_then_learn(view_of(backend_, stored_x), view_of(backend_, stored_y),
                             view_of(backend_, predictions));
  EXPECT_TRUE(near(get(predictions), expected, 1e-9));
  const VectorXd moving = x.col(1).segment(53, 50);
  const VectorXd scale = to_vector(learner.snapshot().parameters().scale);
  EXPECT_NEAR(scale[1], 1 / rms(moving.array() - moving.mean()), 1e-12);
  EXPECT_EQ(scale[2], 1 / 8.0);
}

}  // namespace
}  // namespace greedy::test
