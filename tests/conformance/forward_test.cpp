// Forward selection and its parts, against dense algebra, finite differences and the reference backend.
#include <Eigen/Cholesky>
#include <Eigen/QR>

#include "conformance/harness.hpp"
#include "forward/deformation.hpp"
#include "forward/losses.hpp"

namespace greedy::test {
namespace {

MatrixXd centers_of(const Model& model) {
  return MatrixXd::Map(model.parameters().centers.data(), model.features(), model.center_count()).transpose();
}

MatrixXd coefficients_of(const Model& model) {
  return MatrixXd::Map(model.parameters().coefficients.data(), model.outputs(), model.center_count())
      .transpose();
}

class ForwardFit : public Conformance {
 protected:
  [[nodiscard]] MatrixXd dense_solution(const Kernel& kernel, const MatrixXd& centers, double ridge) const {
    const MatrixXd k = textbook_kernel(kernel, x_, centers);
    const MatrixXd jitter = 1e-12 * weights_.sum() * MatrixXd::Identity(centers.rows(), centers.rows());
    return (k.transpose() * weights_.asDiagonal() * k + ridge * textbook_kernel(kernel, centers, centers) +
            jitter)
        .llt()
        .solve(k.transpose() * weights_.asDiagonal() * y_);
  }

  MatrixXd x_ = random_matrix(90, 3, 1);
  MatrixXd y_ = (MatrixXd(90, 2) << smooth_target(x_), 100 * x_.col(1)).finished();
  VectorXd weights_ = (random_matrix(90, 1, 2).array() * 2 + 2).floor();  // 0 to 3
};

TEST_F(ForwardFit, SolvesItsObjectiveOnTheReferencesCenters) {
  const Forward options{.kernel = matern32(2),
                        .ridge = 0.1,
                        .atoms_per_step = 4,
                        .max_centers = 11,
                        .weights = view(weights_),
                        .fit_intercept = false};
  const auto [model, summary] = fit(context_, view(x_), view(y_), options);
  EXPECT_EQ(summary.stop_reason, StopReason::center_limit);
  EXPECT_EQ(summary.iterations, 3);
  EXPECT_EQ(summary.center_indices, fit(reference_, view(x_), view(y_), options).summary.center_indices);
  EXPECT_EQ(centers_of(model), x_(summary.center_indices, Eigen::all));
  EXPECT_GT(weights_(summary.center_indices).minCoeff(), 0);
  EXPECT_TRUE(near(coefficients_of(model), dense_solution(matern32(2), centers_of(model), 0.1), 1e-9));
  EXPECT_NEAR(summary.history.back().train_rmse, summary.train_rmse, 1e-9);
}

TEST_F(ForwardFit, EachCenterOfAWholePoolLowersTheObjectiveMost) {
  x_ = x_.topRows(30).eval();
  y_ = y_.topLeftCorner(30, 1).eval();
  weights_.setOnes(30);
  const Forward options{.kernel = gaussian(2), .ridge = 0.3, .max_centers = 5, .fit_intercept = false};
  std::vector<Index> chosen;
  for (const Index center : fit(context_, view(x_), view(y_), options).summary.center_indices) {
    VectorXd objectives(30);
    chosen.push_back(0);
    for (Index row = 0; row < 30; ++row) {
      chosen.back() = row;
      const MatrixXd centers = x_(chosen, Eigen::all);
      const VectorXd fitted =
          textbook_kernel(gaussian(2), x_, centers) * dense_solution(gaussian(2), centers, 0.3);
      objectives[row] = y_.col(0).dot(y_.col(0) - fitted);
    }
    objectives.minCoeff(&chosen.back());
    EXPECT_EQ(center, chosen.back());
  }
  EXPECT_EQ(chosen.size(), 5);
}

TEST_F(ForwardFit, IntegerWeightsEqualRepeatedRows) {
  std::vector<Index> repeated;
  for (Index row = 0; row < x_.rows(); ++row)
    repeated.insert(repeated.end(), static_cast<Index>(weights_[row]), row);
  const MatrixXd more_x = x_(repeated, Eigen::all);
  const MatrixXd more_y = y_(repeated, Eigen::all);
  const MatrixXd centers = random_matrix(9, 3, 3);
  const auto check = [&](auto options) {
    options.kernel = gaussian(1.5);
    options.centers = view(centers);
    const auto [expected, expected_summary] = fit(context_, view(more_x), view(more_y), options);
    options.weights = view(weights_);
    const auto [model, summary] = fit(context_, view(x_), view(y_), options);
    EXPECT_EQ(summary.center_indices, expected_summary.center_indices) << name(summary.method);
    EXPECT_TRUE(near(predict(context_, model, x_), predict(context_, expected, x_), 1e-9))
        << name(summary.method);
    EXPECT_NEAR(summary.train_rmse, expected_summary.train_rmse, 1e-10);
  };
  check(Auto{.ridge = 0.2});
  check(Forward{.ridge = 0});
  check(Rpgla{.max_iterations = 3, .storage = Storage::stored_single});
  check(Rpsgla{.atoms_per_step = 2, .max_iterations = 3, .storage = Storage::recomputed});
  check(Osgla{.ridge = 0.2, .atoms_per_step = 2, .max_iterations = 2, .refit = true});
}

TEST_F(ForwardFit, NoRidgeInterpolatesAndAveragesRepeats) {
  const Eigen::Vector<double, 5> x{0, 1, 0, 0, 2};
  const Eigen::Vector<double, 5> y{1, 5, 2, 6, 4};
  for (const FitOptions& options : {FitOptions(Forward{.kernel = gaussian(2), .ridge = 0, .max_centers = 10}),
                                    FitOptions(Auto{.kernel = matern32(), .ridge = 0})}) {
    const auto [model, summary] = fit(context_, view(x), view(y), options);
    EXPECT_EQ(model.center_count(), 3);
    EXPECT_EQ(summary.stop_reason, StopReason::exhausted);
    EXPECT_TRUE(near(predict(context_, model, x), Eigen::Vector<double, 5>{3, 5, 3, 3, 4}, 1e-9));
  }
}

TEST_F(ForwardFit, SeveralOutputsShareThePapersAtoms) {
  const MatrixXd centers = random_matrix(7, 3, 4);
  const Osgla all{.kernel = gaussian(1),
                  .atoms_per_step = 3,
                  .max_iterations = 3,
                  .centers = view(centers),
                  .fit_intercept = false};
  const Model model = fit(context_, view(x_), view(y_), all).model;
  EXPECT_TRUE(near(coefficients_of(model),
                   textbook_kernel(gaussian(1), x_, centers_of(model)).householderQr().solve(y_), 1e-9));

  // One step of RPSGLA: standardized outputs vote by their squared scores, and each is projected on its own.
  const MatrixXd atoms = textbook_kernel(gaussian(3), x_, x_).colwise().normalized();
  Index best = 0;
  (atoms.transpose() * y_.colwise().normalized()).rowwise().squaredNorm().maxCoeff(&best);
  for (const Storage storage : {Storage::stored_double, Storage::recomputed}) {
    const Rpgla one{.kernel = gaussian(3),
                    .max_iterations = 1,
                    .fit_intercept = false,
                    .clip = false,
                    .storage = storage};
    const auto [stepped, summary] = fit(context_, view(x_), view(y_), one);
    EXPECT_THAT(summary.center_indices, testing::ElementsAre(best));
    const MatrixXd expected = atoms.col(best) * (atoms.col(best).transpose() * y_);
    EXPECT_TRUE(near(predict(context_, stepped, x_), expected.transpose().reshaped(), 1e-10));
  }
}

TEST_F(ForwardFit, AutoOnFewRowsAgreesWithTheReference) {
  const MatrixXd x = random_matrix(30, 2, 5);
  const VectorXd y = smooth_target(x) + random_matrix(30, 1, 6) / 5;
  const auto [model, summary] = fit(context_, view(x), view(y));
  const auto [expected_model, expected] = fit(reference_, view(x), view(y));
  EXPECT_EQ(summary.device, device_under_test());
  EXPECT_EQ(model.parameters().kernel.family, expected_model.parameters().kernel.family);
  EXPECT_EQ(summary.center_indices, expected.center_indices);
  EXPECT_TRUE(near(predict(context_, model, x), predict(reference_, expected_model, x), 1e-7));
  EXPECT_LT(rms(predict(context_, model, x) - smooth_target(x)), 0.1);
}

/// Selection takes 2 KiB a row, so about a quarter of the rows fit in this.
constexpr Index kTightBudget = 1 << 20;

TEST(ForwardStreaming, AutoAgreesWithTheReferenceOnRowsThatExceedTheBudget) {
  const MatrixXd x = random_matrix(1300, 2, 7);
  const VectorXd y = smooth_target(x) + random_matrix(1300, 1, 8) / 5;
  Context context(options_under_test(kTightBudget));
  Context reference({.device = Device::reference, .memory_budget = kTightBudget});
  const auto [model, summary] = fit(context, view(x), view(y), Auto{.max_centers = 6});
  const auto [expected_model, expected] = fit(reference, view(x), view(y), Auto{.max_centers = 6});
  EXPECT_THAT(summary.center_indices, testing::Contains(kMovedCenter));
  EXPECT_EQ(summary.center_indices, expected.center_indices);
  EXPECT_EQ(model.parameters().kernel.family, expected_model.parameters().kernel.family);
  EXPECT_TRUE(near(predict(context, model, x), predict(reference, expected_model, x), 1e-5));
  EXPECT_LT(rms(predict(context, model, x) - smooth_target(x)), 0.1);
}

class Gradients : public Conformance, public testing::WithParamInterface<Kernel> {
 protected:
  /// Along one random direction from a random point.
  template <class Evaluate>
  void check(const Candidate& start, Freedom freedom, Evaluate evaluate) {
    Deformation deformation(backend_, start, {x_, y_, root_weights_}, freedom);
    const VectorXd point = random_matrix(deformation.size(), 1, 5) / 5;
    const VectorXd direction = random_matrix(deformation.size(), 1, 6);
    const auto loss_at = [&](double step) {
      const VectorXd moved = point + step * direction;
      deformation.set({moved.data(), moved.data() + moved.size()});
      return evaluate(deformation);
    };
    const double slope = (loss_at(1e-6).value - loss_at(-1e-6).value) / 2e-6;
    std::vector<double> gradient(deformation.size());
    deformation.pull_back(loss_at(0).log_ridge_gradient, gradient);
    EXPECT_GT(std::abs(slope), 1e-3);
    EXPECT_NEAR(to_vector(gradient).dot(direction), slope, 1e-7);

    // The candidate is the model whose loss that was.
    const Candidate candidate = deformation.candidate();
    Deformation unchanged(backend_, candidate, {x_, y_, root_weights_}, {});
    unchanged.set({});
    EXPECT_NEAR(evaluate(unchanged).value, loss_at(0).value, 1e-11);
  }

  Buffer<double> x_ = put(random_matrix(23, 3, 1));
  Buffer<double> y_ = put(random_matrix(23, 2, 2));
  Buffer<double> root_weights_ = put((random_matrix(23, 1, 3) / 2).array() + 1);
  Candidate start_{{{ScaledKernel::as_given(GetParam(), 3).kernel,
                     {0.1, 0, -0.2},
                     {1, 0.7, 1.2},
                     {1, 0.2, -0.3, 0.9, 0.4, 0.5}}},
                   0.2};
};

TEST_P(Gradients, OfTheRidgeLossMatchFiniteDifferences) {
  start_.centers = download_rows(backend_, x_.head(4));
  start_.sources = {0, 1, 2, 3};
  const auto loss = [&](const Deformation& at) {
    return ridge_loss(backend_, at.candidate().kernel.kernel, at.sample(), at.centers(), 0.2,
                      at.point_gradient());
  };
  check(start_, {.shape = Shape::full, .centers = true}, loss);
  start_.kernel.metric.clear();
  check(start_, {.shape = Shape::diagonal}, loss);
}

TEST_P(Gradients, OfTheEvidenceMatchFiniteDifferences) {
  const auto loss = [&](const Deformation& at) {
    return evidence_loss(backend_, start_.kernel.kernel, at.sample(), 2, at.ridge(), at.point_gradient());
  };
  check(start_, {.shape = Shape::diagonal, .ridge = true}, loss);
}

INSTANTIATE_TEST_SUITE_P(All, Gradients,
                         testing::Values(gaussian(1), multiscale(2), matern12(1), matern32(1), matern52(1),
                                         inverse_multiquadric(1), wendland(0.2), polynomial(3, 0.5)),
                         [](const testing::TestParamInfo<Kernel>& each) {
                           return std::to_string(static_cast<int>(each.param.family));
                         });

TEST_F(Conformance, EvidenceIsTheGaussianLikelihood) {
  const MatrixXd x = random_matrix(70, 2, 1);
  const VectorXd y = smooth_target(x);
  const Eigen::LLT<MatrixXd> factor(textbook_kernel(matern52(1), x, x) + 0.1 * MatrixXd::Identity(70, 70));
  const Buffer<double> rows = put(x);
  const Buffer<double> targets = put(y);
  const PilotLoss loss =
      evidence_loss(backend_, matern52(1), {rows, targets}, 1, 0.1, Buffer<double>(backend_, 70, 2));
  const VectorXd alpha = factor.solve(y);
  EXPECT_NEAR(loss.value, std::log(y.dot(alpha)) + 2 * factor.matrixLLT().diagonal().array().log().mean(),
              1e-12);
  EXPECT_NEAR(
      loss.log_ridge_gradient,
      0.1 * (factor.solve(MatrixXd::Identity(70, 70)).trace() / 70 - alpha.squaredNorm() / y.dot(alpha)),
      1e-12);
}

}  // namespace
}  // namespace greedy::test
