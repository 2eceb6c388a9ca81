#include "support/support.hpp"

namespace greedy::test {

namespace {

long double kernel_value(const Kernel& kernel, long double exponent, long double affine, Index features) {
  const long double r = std::sqrt(2 * exponent);
  switch (kernel.family) {
    case KernelFamily::gaussian: return std::exp(-exponent);
    case KernelFamily::multiscale:
      return (std::exp(-exponent) + std::exp(-exponent / 10) + std::exp(-exponent / 100)) / 3;
    case KernelFamily::matern12: return std::exp(-r);
    case KernelFamily::matern32: return (1 + std::sqrt(3.0L) * r) * std::exp(-std::sqrt(3.0L) * r);
    case KernelFamily::matern52:
      return (1 + std::sqrt(5.0L) * r + 5 * r * r / 3) * std::exp(-std::sqrt(5.0L) * r);
    case KernelFamily::inverse_multiquadric: return 1 / std::sqrt(1 + r * r);
    case KernelFamily::wendland: {
      const Index degree = std::max<Index>(features / 2 + 3, 4);
      return r < 1 ? std::pow(1 - r, degree) * (1 + degree * r) : 0;
    }
    case KernelFamily::cosine: return std::cos(affine);
    case KernelFamily::polynomial: break;
  }
  return std::pow(affine, kernel.degree);
}

}  // namespace

MatrixXd random_matrix(Index rows, Index columns, unsigned seed) {
  std::mt19937 random(seed);
  MatrixXd matrix(rows, columns);
  for (double& entry : matrix.reshaped()) entry = static_cast<double>(random() >> 8) * 0x1p-23 - 1;
  return matrix;
}

MatrixXd textbook_kernel(const Kernel& kernel, const MatrixXd& x, const MatrixXd& z) {
  const long double gamma = kernel.gamma.value_or(NAN);
  MatrixXd matrix(x.rows(), z.rows());
  for (Index j = 0; j < z.rows(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) {
      long double distance = 0;
      long double product = 0;
      for (Index k = 0; k < x.cols(); ++k) {
        const long double gap = static_cast<long double>(x(i, k)) - z(j, k);
        distance += gap * gap;
        product += static_cast<long double>(x(i, k)) * z(j, k);
      }
      matrix(i, j) = static_cast<double>(
          kernel_value(kernel, gamma * distance, kernel.offset + gamma * product, x.cols()));
    }
  }
  return matrix;
}

VectorXd smooth_target(const MatrixXd& x) {
  return (3 * x.col(0).array()).sin() + x.col(x.cols() - 1).array().square();
}

VectorXd to_vector(const std::vector<double>& values) {
  return VectorXd::Map(values.data(), std::ssize(values));
}

VectorXd predict(Context& context, const Model& model, const MatrixXd& x) {
  return to_vector(model.predict(context, view(x)));
}

double rms(const VectorXd& values) {
  return std::sqrt(values.squaredNorm() / static_cast<double>(values.size()));
}

testing::AssertionResult near(const MatrixXd& actual, const MatrixXd& expected, const MatrixXd& tolerance) {
  if (actual.rows() != expected.rows() || actual.cols() != expected.cols()) {
    return testing::AssertionFailure() << "the shapes differ";
  }
  for (Index j = 0; j < actual.cols(); ++j) {
    for (Index i = 0; i < actual.rows(); ++i) {
      if (std::abs(actual(i, j) - expected(i, j)) <= tolerance(i, j)) continue;
      return testing::AssertionFailure() << "entry (" << i << ", " << j << ") is " << actual(i, j) << ", not "
                                         << expected(i, j) << " within " << tolerance(i, j);
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult near(const MatrixXd& actual, const MatrixXd& expected, double tolerance) {
  return near(actual, expected, MatrixXd::Constant(expected.rows(), expected.cols(), tolerance));
}

}  // namespace greedy::test
