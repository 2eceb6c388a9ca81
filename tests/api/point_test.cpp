// Predictions and derivatives at one point.
#include <thread>

#include "support/support.hpp"

namespace greedy::test {
namespace {

std::vector<double> random_values(Index count, unsigned seed) {
  const VectorXd values = random_matrix(count, 1, seed);
  return {values.begin(), values.end()};
}

ModelParameters random_model(const Kernel& kernel, Index centers, Index outputs, bool with_metric) {
  return {.kernel = kernel,
          .shift = {0.1, -0.3, 0.2},
          .scale = {0.5, 1, 0.8},
          .metric = with_metric ? random_values(6, 1) : std::vector<double>{},
          .centers = random_values(3 * centers, 2),
          .coefficients = random_values(centers * outputs, 3),
          .intercept = random_values(outputs, 4),
          .lower = std::vector(outputs, -HUGE_VAL),
          .upper = std::vector(outputs, HUGE_VAL)};
}

VectorXd value_at(const Model& model, const VectorXd& point) {
  std::vector<double> values(model.outputs());
  model.predict_one({point.data(), 3}, values);
  return to_vector(values);
}

MatrixXd jacobian_at(const Model& model, const VectorXd& point) {
  std::vector<double> derivative(3 * model.outputs());
  model.jacobian({point.data(), 3}, derivative);
  return to_vector(derivative).reshaped(3, model.outputs()).transpose();
}

MatrixXd finite_differences(const Model& model, const VectorXd& point) {
  MatrixXd slopes(model.outputs(), 3);
  for (Index k = 0; k < 3; ++k) {
    const VectorXd step = 1e-6 * VectorXd::Unit(3, k);
    slopes.col(k) = (value_at(model, point + step) - value_at(model, point - step)) / 2e-6;
  }
  return slopes;
}

const std::array kKernels{gaussian(1),   multiscale(2),      matern12(1),
                          matern32(1),   matern52(1),        inverse_multiquadric(1),
                          wendland(0.4), polynomial(3, 0.5), cosine(2, 0.3)};

TEST(OnePoint, EveryKernelMatchesTheBatchAndFiniteDifferences) {
  Context context;
  const MatrixXd points = random_matrix(3, 4, 5);
  for (const Kernel& kernel : kKernels) {
    for (const auto& [centers, with_metric] : {std::pair{0, false}, {1, true}, {37, false}, {530, true}}) {
      SCOPED_TRACE(name(kernel.family) + (" " + std::to_string(centers)));
      const Model model(random_model(kernel, centers, 2, with_metric));
      for (const VectorXd point : points.colwise()) {
        EXPECT_TRUE(near(value_at(model, point), predict(context, model, point.transpose()), 1e-12));
        EXPECT_TRUE(near(jacobian_at(model, point), finite_differences(model, point), 1e-7));
      }
    }
  }
}

TEST(OnePoint, TheMetricIsTheDocumentedMap) {
  const ModelParameters parameters = random_model(matern52(1), 5, 1, true);
  const auto mapped = [&](const MatrixXd& rows) -> MatrixXd {
    return (rows.rowwise() - to_vector(parameters.shift).transpose()) *
           to_vector(parameters.scale).asDiagonal() * to_vector(parameters.metric).reshaped(2, 3).transpose();
  };
  const MatrixXd point = random_matrix(1, 3, 6);
  const MatrixXd values = textbook_kernel(matern52(1), mapped(point),
                                          mapped(to_vector(parameters.centers).reshaped(3, 5).transpose()));
  EXPECT_NEAR(Model(parameters).predict_one({point.data(), 3}),
              (values * to_vector(parameters.coefficients))(0) + parameters.intercept[0], 1e-14);
}

TEST(OnePoint, AKernelIsFlatAtItsCenterAndFarAway) {
  for (const Kernel& kernel : std::span(kKernels).first(7)) {
    const Model model(random_model(kernel, 1, 1, true));
    EXPECT_TRUE(near(jacobian_at(model, to_vector(model.parameters().centers)), MatrixXd::Zero(1, 3), 0));
    EXPECT_TRUE(near(jacobian_at(model, VectorXd::Constant(3, 1e200)), MatrixXd::Zero(1, 3), 1e-100))
        << name(kernel.family);
    EXPECT_EQ(value_at(model, VectorXd::Constant(3, 1e200))[0], model.parameters().intercept[0]);
  }
}

TEST(OnePoint, ATruncatedOutputHasNoSlope) {
  ModelParameters parameters = random_model(gaussian(1), 9, 70, false);
  const VectorXd point = random_matrix(3, 1, 7);
  MatrixXd expected = jacobian_at(Model(parameters), point);
  parameters.upper[1] = parameters.upper[66] = -50;
  parameters.upper[2] = 50;
  expected({1, 66}, Eigen::all).setZero();
  EXPECT_EQ(jacobian_at(Model(parameters), point), expected);
  EXPECT_EQ(value_at(Model(parameters), point)[66], -50);
}

TEST(OnePoint, RefusesBadInput) {
  const Model model(random_model(polynomial(30, 1), 4, 2, false));
  std::array<double, 2> out{};
  EXPECT_THAT([&] { model.predict_one(std::array{1.0, 2.0}, out); },
              throws<DataError>("has 2 values, but needs 3"));
  EXPECT_THAT([&] { model.predict_one(std::array{1.0, double{NAN}, 2.0}, out); },
              throws<DataError>("NaN at position 1"));
  EXPECT_THAT([&] { model.predict_one(std::array{1e100, 0.0, 0.0}, out); }, throws<DataError>("overflows"));
  EXPECT_THAT([&] { model.jacobian(std::array{1.0, 2.0, 3.0}, out); }, throws<DataError>("needs 6"));
  EXPECT_THAT([&] { return model.predict_one(std::array{1.0, 2.0, 3.0}); }, throws<DataError>("needs 2"));
}

TEST(OnePoint, ThreadsShareAModel) {
  const Model model(random_model(matern32(1), 100, 2, true));
  const MatrixXd points = random_matrix(3, 2000, 8);
  const auto run = [&] {
    MatrixXd sum = MatrixXd::Zero(2, 3);
    for (const VectorXd point : points.colwise())
      sum += jacobian_at(model, point).colwise() + value_at(model, point);
    return sum;
  };
  std::array<MatrixXd, 4> sums;
  std::vector<std::jthread> threads;
  threads.reserve(sums.size());
  for (MatrixXd& sum : sums) threads.emplace_back([&] { sum = run(); });
  threads.clear();
  EXPECT_THAT(sums, testing::Each(run()));
}

}  // namespace
}  // namespace greedy::test
