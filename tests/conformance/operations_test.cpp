// The public operations, for every layout, precision and place that views can have.
#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

class Operations : public Conformance {
 protected:
  Kernel kernel_ = gaussian(0.8);
  MatrixXd x_ = random_matrix(75, 3, 1);
  MatrixXd z_ = random_matrix(41, 3, 2);
  MatrixXd expected_ = textbook_kernel(kernel_, x_, z_);
};

TEST_F(Operations, MatrixInEveryLayout) {
  const RowMajor by_rows = x_;
  const Eigen::MatrixXf single = x_.cast<float>();
  const MatrixXd backwards = x_.reverse();
  MatrixXd spread = MatrixXd::Constant(150, 6, NAN);
  spread(Eigen::seqN(0, 75, 2), Eigen::seqN(0, 3, 2)) = x_;
  for (const View x : {View(view(by_rows)), view(single), View(&backwards(74, 2), 75, 3, -1, -75),
                       View(spread.data(), 75, 3, 2, 300)}) {
    RowMajor out(75, 41);
    kernel_matrix(context_, kernel_, x, view(z_), view(out));
    EXPECT_TRUE(near(out, expected_, 1e-14));
  }

  MatrixXd gaps = MatrixXd::Zero(150, 41);
  kernel_matrix(context_, kernel_, view(x_), view(z_), MutableView(gaps.data(), 75, 41, 2, 150));
  EXPECT_TRUE(near(gaps(Eigen::seqN(0, 75, 2), Eigen::all), expected_, 1e-14));
  EXPECT_TRUE(gaps(Eigen::seqN(1, 75, 2), Eigen::all).isZero(0));
}

TEST_F(Operations, InputsAndOutputsInTheBackendsMemory) {
  const Buffer<float> x = put<float>(x_);
  const Buffer<float> z = put<float>(z_);
  const Buffer<float> transposed(backend_, 41, 75);
  kernel_matrix(context_, kernel_, view_of(backend_, x), view_of(backend_, z),
                view_of(backend_, transposed).transposed());
  EXPECT_TRUE(near(get(transposed).transpose(), expected_, 2e-6));

  const VectorXd v = random_matrix(41, 1, 3);
  const Buffer<double> out(backend_, 75);
  kernel_product(context_, kernel_, view_of(backend_, x), view(z_), view(v), view_of(backend_, out));
  EXPECT_TRUE(near(get(out), expected_ * v, 1e-13));
}

TEST_F(Operations, ProductWithManyColumnsTilesToTheBudget) {
  Context small(options_under_test(40 << 10));
  for (const Index columns : {2, 7}) {
    const MatrixXd v = random_matrix(41, columns, 4);
    RowMajor out(75, columns);
    kernel_product(small, kernel_, view(x_), view(z_), view(v), view(out));
    EXPECT_TRUE(near(out, expected_ * v, 1e-13));
  }

  const Eigen::MatrixXf x = random_matrix(300, 1, 5).cast<float>();
  const Eigen::MatrixXf v = random_matrix(300, 5, 6).cast<float>();
  Eigen::MatrixXf out(300, 5);
  Context medium(options_under_test(200 << 10));
  kernel_product(medium, kernel_, view(x), view(x), view(v), view(out));
  EXPECT_TRUE(near(out.cast<double>(),
                   textbook_kernel(kernel_, x.cast<double>(), x.cast<double>()) * v.cast<double>(), 5e-5));
}

TEST_F(Operations, FloatsFarFromTheOriginLoseNothing) {
  const Eigen::VectorXf x = Eigen::VectorXf::LinSpaced(70, 500, 501);
  for (const double gamma : {1.0, 3000.0}) {
    Eigen::MatrixXf out(70, 70);
    kernel_matrix(context_, gaussian(gamma), view(x), view(x), view(out));
    EXPECT_TRUE(
        near(out.cast<double>(), textbook_kernel(gaussian(gamma), x.cast<double>(), x.cast<double>()), 5e-7));
  }
}

TEST_F(Operations, EmptyOperands) {
  VectorXd out = VectorXd::Ones(75);
  kernel_product(context_, kernel_, view(x_), view(z_).row_range(0, 0), view(VectorXd()), view(out));
  EXPECT_TRUE(out.isZero(0));
  EXPECT_NO_THROW(
      kernel_matrix(context_, kernel_, view(x_), view(z_).row_range(0, 0), view(out).column_range(0, 0)));
}

TEST_F(Operations, TheFirstBadValueIsNamedAndTheOutputUntouched) {
  x_(70, 0) = NAN;
  x_(33, 2) = -INFINITY;
  MatrixXd out = MatrixXd::Zero(75, 41);
  EXPECT_THAT([&] { kernel_matrix(context_, kernel_, view(x_), view(z_), view(out)); },
              throws<DataError>("x has an infinity at row 33, column 2"));
  EXPECT_TRUE(out.isZero(0));
}

TEST_F(Operations, PredictsSeveralTruncatedOutputsInBatches) {
  const RowMajor centers = z_;
  const RowMajor coefficients = random_matrix(41, 3, 7);
  const Model model({.kernel = kernel_,
                     .shift = {5, 5, 5},
                     .scale = {1, 2, 0},
                     .centers = {centers.data(), centers.data() + centers.size()},
                     .coefficients = {coefficients.data(), coefficients.data() + coefficients.size()},
                     .intercept = {0, 10, -10},
                     .lower = {-0.5, -HUGE_VAL, -HUGE_VAL},
                     .upper = {0.5, HUGE_VAL, HUGE_VAL}});
  const Eigen::DiagonalMatrix<double, 3> scale(1, 2, 0);
  MatrixXd expected = (textbook_kernel(kernel_, x_ * scale, z_ * scale) * coefficients).rowwise() +
                      Eigen::RowVector3d(0, 10, -10);
  expected.col(0) = expected.col(0).cwiseMax(-0.5).cwiseMin(0.5);

  Context small(options_under_test(20 << 10));
  MatrixXd out(75, 3);
  model.predict(small, view(x_), view(out));
  EXPECT_TRUE(near(out, expected, 1e-12));
}

}  // namespace
}  // namespace greedy::test
