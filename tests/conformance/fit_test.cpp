// Whole fits through the public API, on problems whose path is stable.
#include <Eigen/QR>

#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

using testing::UnorderedElementsAre;
using testing::UnorderedElementsAreArray;

class Fit : public Conformance {
 protected:
  void expect_same_as_reference(const FitOptions& options) {
    const auto [model, summary] = fit(context_, view(x_), view(y_), options);
    const auto [expected_model, expected] = fit(reference_, view(x_), view(y_), options);
    EXPECT_EQ(summary.device, device_under_test());
    EXPECT_EQ(summary.stop_reason, expected.stop_reason);
    EXPECT_EQ(summary.center_indices, expected.center_indices);
    EXPECT_TRUE(near(to_vector(model.parameters().coefficients),
                     to_vector(expected_model.parameters().coefficients), 1e-9));
    EXPECT_NEAR(summary.train_rmse, rms(predict(context_, model, x_) - y_), 1e-12);
  }

  MatrixXd x_ = random_matrix(140, 4, 1);
  VectorXd y_ = smooth_target(x_);
  Rpsgla options_{.kernel = gaussian(3), .atoms_per_step = 4, .max_iterations = 4};
};

TEST_F(Fit, EveryStorageChoosesTheReferencesAtoms) {
  for (const Storage storage :
       {Storage::stored_double, Storage::stored_single, Storage::stored_half, Storage::recomputed}) {
    options_.storage = storage;
    expect_same_as_reference(options_);
  }
}

TEST_F(Fit, OrthogonalMatchesTheReference) { expect_same_as_reference(options_.as<Method::osgla>()); }

TEST_F(Fit, SampledCandidatesAreDrawnAlike) {
  options_.candidates = 12;
  options_.seed = 5;
  expect_same_as_reference(options_);
}

TEST_F(Fit, ChoosesScalesGammaAndValidationRowsAlike) {
  x_ = random_matrix(60, 4, 2);
  y_ = smooth_target(x_);
  x_.col(1) *= 1e4;
  expect_same_as_reference(Rpsgla{.atoms_per_step = 3, .max_centers = 6});
  x_ = x_.topRows(20).replicate(3, 1).eval();
  expect_same_as_reference(Rpsgla{.atoms_per_step = 3, .max_centers = 6});
}

TEST_F(Fit, DataInTheBackendsMemoryGivesTheSameBits) {
  const Buffer<float> x = put<float>(x_);
  const Buffer<double> y = put(y_);
  EXPECT_EQ(fit(context_, view_of(backend_, x), view_of(backend_, y), options_).model.parameters(),
            fit(context_, view(x_), view(y_), options_).model.parameters());
}

TEST_F(Fit, RecoversAPlantedSupport) {
  const std::vector<Index> planted{7, 50, 101};
  y_ = textbook_kernel(gaussian(10), x_, x_(planted, Eigen::all)) * Eigen::Vector3d(2, -3, 2.5);
  const Osgla options{
      .kernel = gaussian(10), .atoms_per_step = 1, .tolerance = 1e-12, .fit_intercept = false};
  const Summary summary = fit(context_, view(x_), view(y_), options).summary;
  EXPECT_THAT(summary.center_indices, UnorderedElementsAreArray(planted));
  EXPECT_EQ(summary.stop_reason, StopReason::tolerance);
}

TEST_F(Fit, OrthogonalEndsAtTheLeastSquaresSolution) {
  const MatrixXd centers = random_matrix(11, 4, 3);
  const Osgla options{.kernel = gaussian(1),
                      .atoms_per_step = 4,
                      .max_iterations = 9,
                      .centers = view(centers),
                      .fit_intercept = false};
  const auto [model, summary] = fit(context_, view(x_), view(y_), options);
  const VectorXd solution = textbook_kernel(gaussian(1), x_, centers).householderQr().solve(y_);
  EXPECT_EQ(summary.stop_reason, StopReason::exhausted);
  EXPECT_TRUE(near(to_vector(model.parameters().coefficients), solution(summary.center_indices), 1e-11));
}

TEST_F(Fit, RepeatedRowsAreOneCenterAndPredictTheirMean) {
  const Eigen::Vector<double, 5> x{0.0, 1, -0.0, 0.0, 2};
  const Eigen::Vector<double, 5> y{1, 5, 2, 6, 4};
  const auto [model, summary] =
      fit(context_, view(x), view(y), Rpsgla{.kernel = gaussian(2), .max_centers = 10});
  EXPECT_THAT(summary.center_indices, UnorderedElementsAre(0, 1, 4));
  EXPECT_EQ(summary.stop_reason, StopReason::exhausted);
  EXPECT_TRUE(near(predict(context_, model, x), Eigen::Vector<double, 5>{3, 5, 3, 3, 4}, 1e-12));
}

TEST_F(Fit, ScreenedTiesGoToTheLowestIndex) {
  // The rows are so far apart that the kernel matrix is the identity, and every score is equal.
  const VectorXd x = VectorXd::LinSpaced(135, 0, 134);
  const Rpsgla options{.kernel = gaussian(900),
                       .atoms_per_step = 3,
                       .max_iterations = 1,
                       .fit_intercept = false,
                       .storage = Storage::recomputed};
  for (const Index rows : {20, 135}) {
    const Summary summary =
        fit(context_, view(x.head(rows)), view(VectorXd::Ones(rows).eval()), options).summary;
    EXPECT_THAT(summary.center_indices, UnorderedElementsAre(0, 1, 2));
  }
}

TEST_F(Fit, AConstantTargetNeedsNoCenters) {
  y_.setConstant(0.1);
  const Model model = fit(context_, view(x_), view(y_), options_).model;
  EXPECT_EQ(model.center_count(), 0);
  EXPECT_EQ(predict(context_, model, x_), y_);
}

}  // namespace
}  // namespace greedy::test
