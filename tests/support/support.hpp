// Seeded data and independent formulas for the tests.
#pragma once

#include <gmock/gmock.h>

#include <Eigen/Core>
#include <cmath>
#include <random>
#include <string>

#include "greedy/greedy.hpp"

namespace greedy::test {

using Eigen::MatrixXd;
using Eigen::VectorXd;

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

/// A view of an Eigen matrix or block.
template <class Dense>
auto view(Dense&& matrix) {
  return ViewOf<std::remove_pointer_t<decltype(matrix.data())>>(matrix.data(), matrix.rows(), matrix.cols(),
                                                                matrix.rowStride(), matrix.colStride());
}

/// Entries uniform on [-1, 1], and representable as floats.
MatrixXd random_matrix(Index rows, Index columns, unsigned seed);

/// The kernel matrix straight from the definition, in long double. It shares no code with the library.
MatrixXd textbook_kernel(const Kernel& kernel, const MatrixXd& x, const MatrixXd& z);

/// A smooth function of each row.
VectorXd smooth_target(const MatrixXd& x);

VectorXd to_vector(const std::vector<double>& values);
VectorXd predict(Context& context, const Model& model, const MatrixXd& x);
double rms(const VectorXd& values);

/// Whether every entry is within its tolerance, which no NaN is.
testing::AssertionResult near(const MatrixXd& actual, const MatrixXd& expected, const MatrixXd& tolerance);
testing::AssertionResult near(const MatrixXd& actual, const MatrixXd& expected, double tolerance);

/// For EXPECT_THAT on a callable.
template <class Exception>
auto throws(const std::string& fragment) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(fragment));
}

}  // namespace greedy::test
