// Kernel blocks and fused products against the textbook formula.
#include "conformance/harness.hpp"
#include "kernel/embedding.hpp"

namespace greedy::test {
namespace {

struct KernelCase {
  const char* name;
  Pairing pairing;
  /// For points in [-1, 1]^features.
  Kernel (*kernel)(double features);
};

const std::array kKernels{
    KernelCase{"wide_gaussian", Pairing::expansion, [](double features) { return gaussian(0.7 / features); }},
    KernelCase{"narrow_gaussian", Pairing::difference,
               [](double features) { return gaussian(40 / features); }},
    KernelCase{"multiscale", Pairing::difference, [](double features) { return multiscale(40 / features); }},
    KernelCase{"cosine", Pairing::inner_product, [](double features) { return cosine(6 / features, -1); }},
    KernelCase{"polynomial", Pairing::inner_product,
               [](double features) { return polynomial(5, 0.5 / features); }}};

const std::array kKernelsWithRoots{
    KernelCase{"matern12", Pairing::difference, [](double features) { return matern12(3 / features); }},
    KernelCase{"matern32", Pairing::difference, [](double features) { return matern32(3 / features); }},
    KernelCase{"matern52", Pairing::difference, [](double features) { return matern52(3 / features); }},
    KernelCase{"inverse_multiquadric", Pairing::difference,
               [](double features) { return inverse_multiquadric(3 / features); }},
    KernelCase{"wendland", Pairing::difference, [](double features) { return wendland(0.6 / features); }}};

using Case = std::tuple<KernelCase, Index>;

class Kernels : public Conformance, public testing::WithParamInterface<Case> {
 protected:
  /// Relative to an entry, or to 1 if that is more: a few roundings of each term of the argument.
  template <class T>
  [[nodiscard]] MatrixXd tolerance(const MatrixXd& entries) const {
    return entries.cwiseAbs().cwiseMax(1) * (16 + 2 * features_) * std::numeric_limits<T>::epsilon();
  }

  template <class T>
  struct Embedded {
    KernelForm form;
    Buffer<T> x;
    Buffer<T> z;
  };

  template <class T>
  Embedded<T> embed(const MatrixXd& x, const MatrixXd& z) {
    const Buffer<double> x_rows = put(x);
    const Buffer<double> z_rows = put(z);
    const Embedding embedding(backend_, ScaledKernel::as_given(kernel_, features_), z_rows, {x_rows});
    EXPECT_EQ(embedding.form().pairing, std::get<0>(GetParam()).pairing);
    return {embedding.form(), embedding.embed<T>(x_rows), embedding.embed<T>(z_rows)};
  }

  template <class T>
  void check_block(Index rows, Index columns, Index row_offset) {
    const MatrixXd x = random_matrix(rows, features_, 1);
    const MatrixXd z = random_matrix(columns, features_, 2);
    const Embedded<T> points = embed<T>(x, z);
    MatrixXd expected = MatrixXd::Constant(rows + row_offset + 2, columns + 1, -7);
    const Buffer<T> frame = put<T>(expected);
    backend_.kernel_block({points.form, points.x, points.z},
                          frame.row_range(row_offset, rows).column_range(0, columns));
    expected.block(row_offset, 0, rows, columns) = textbook_kernel(kernel_, x, z);
    EXPECT_TRUE(near(get(frame), expected, tolerance<T>(expected)));
  }

  /// With no `columns`, the product is the symmetric one.
  template <class T>
  void check_product(Index rows, std::optional<Index> columns, Entries entries) {
    const MatrixXd x = random_matrix(rows, features_, 3);
    const MatrixXd z = columns ? random_matrix(*columns, features_, 4) : x;
    const VectorXd v = random_matrix(z.rows(), 1, 5);
    const Embedded<T> points = embed<T>(x, z);
    const Buffer<double> out(backend_, rows);
    backend_.kernel_product(Pairs<T>{points.form, points.x, columns ? points.z : points.x}, entries, put(v),
                            out);

    MatrixXd matrix = textbook_kernel(kernel_, x, z);
    if (entries == Entries::squared) matrix = matrix.cwiseAbs2();
    EXPECT_TRUE(near(get(out), matrix * v, tolerance<T>(matrix) * v.cwiseAbs()));
  }

  Index features_ = std::get<1>(GetParam());
  Kernel kernel_ = std::get<0>(GetParam()).kernel(static_cast<double>(features_));
};

TEST_P(Kernels, BlockWritesItsEntriesAndNoOthers) {
  check_block<float>(150, 37, 0);
  check_block<double>(70, 67, 0);
  check_block<float>(131, 5, 1);
  check_block<double>(67, 1, 1);
}

TEST_P(Kernels, Product) {
  check_product<float>(270, 45, Entries::plain);
  check_product<float>(9, 290, Entries::plain);
  check_product<double>(131, 33, Entries::plain);
  check_product<double>(1, 140, Entries::plain);
}

TEST_P(Kernels, SymmetricProduct) {
  check_product<float>(features_ > 8 ? 270 : 301, std::nullopt, Entries::plain);
  check_product<double>(features_ > 8 ? 140 : 261, std::nullopt, Entries::plain);
}

TEST_P(Kernels, ProductOfSquares) {
  check_product<float>(7, 135, Entries::squared);
  check_product<double>(70, std::nullopt, Entries::squared);
}

TEST_P(Kernels, SlopesAreTheDerivativesInTheArgument) {
  const MatrixXd x = random_matrix(67, features_, 6);
  const MatrixXd z = random_matrix(6, features_, 7);
  const MatrixXd factors = random_matrix(67, 6, 8);
  const Embedded<double> points = embed<double>(x, z);
  const Buffer<double> values = put(factors);
  backend_.scale_by_slopes({points.form, points.x, points.z}, values);

  // Gamma times the derivative in gamma is the slope times the part of the argument that gamma scales.
  const auto with_gamma_times = [&](double factor) {
    return textbook_kernel(ScaledKernel::as_given(kernel_, features_).with_gamma_times(factor).kernel, x, z);
  };
  const MatrixXd expected =
      factors.cwiseProduct(with_gamma_times(1 + 1e-6) - with_gamma_times(1 - 1e-6)) / 2e-6;
  MatrixXd scaled = x * z.transpose();
  if (is_radial(kernel_.family)) {
    scaled = ((-2 * scaled).colwise() + x.rowwise().squaredNorm()).rowwise() +
             z.rowwise().squaredNorm().transpose();
  }
  EXPECT_TRUE(near(get(values).cwiseProduct(scaled) * argument_rate(kernel_), expected, 1e-8));
}

std::string case_name(const testing::TestParamInfo<Case>& each) {
  return std::get<0>(each.param).name + ("_" + std::to_string(std::get<1>(each.param)));
}

INSTANTIATE_TEST_SUITE_P(All, Kernels,
                         testing::Combine(testing::ValuesIn(kKernels),
                                          testing::Values<Index>(1, 3, 4, 8, 16, 19)),
                         case_name);
// These differ only in their profile, so one narrow and one wide case each will do.
INSTANTIATE_TEST_SUITE_P(Roots, Kernels,
                         testing::Combine(testing::ValuesIn(kKernelsWithRoots), testing::Values<Index>(2, 9)),
                         case_name);

/// So little memory that a symmetric product takes several launches, and each block several tiles.
class TightKernels : public Conformance {
 protected:
  TightKernels() : Conformance(280 << 10) {}
};

TEST_F(TightKernels, ProductsInSeveralRounds) {
  for (const auto& [rows, features] : {std::pair{1030, 2}, {800, 2}, {700, 9}}) {
    const MatrixXd x = random_matrix(rows, features, 6);
    const VectorXd v = random_matrix(rows, 1, 7);
    const Buffer<double> data = put(x);
    const Embedding embedding(backend_, ScaledKernel::as_given(gaussian(0.5), features), data, {});
    const Buffer<float> points = embedding.embed<float>(data);
    const Buffer<double> out(backend_, rows);
    const VectorXd expected = textbook_kernel(gaussian(0.5), x, x) * v;
    for (const Index outputs : {rows, 600}) {
      backend_.kernel_product({embedding.form(), points.head(outputs), points}, Entries::plain, put(v),
                              out.head(outputs));
      EXPECT_TRUE(near(get(out.head(outputs)), expected.head(outputs), 1e-7 * v.lpNorm<1>()));
    }
  }
}

/// Enough features and points that a GPU uses its tensor cores, with memory for the smallest tiles only.
class WideKernels : public Conformance {
 protected:
  WideKernels() : Conformance(96 << 20) {}
};

TEST_F(WideKernels, ProductsKeepTheirPrecision) {
  constexpr Index kFeatures = 67;
  const Kernel kernel = gaussian(0.05);
  const MatrixXd x = random_matrix(1031, kFeatures, 1);
  // Each point has a close neighbor, where the terms of the inner product all have one sign.
  const MatrixXd z = x.topRows(1026) + random_matrix(1026, kFeatures, 2) / 100;
  const VectorXd v = random_matrix(1026, 1, 3);
  const MatrixXd squared_distances =
      ((-2 * x * z.transpose()).colwise() + x.rowwise().squaredNorm()).rowwise() +
      z.rowwise().squaredNorm().transpose();
  const MatrixXd matrix = (-*kernel.gamma * squared_distances).array().exp();

  const Buffer<double> x_rows = put(x);
  const Buffer<double> z_rows = put(z);
  const Embedding embedding(backend_, ScaledKernel::as_given(kernel, kFeatures), z_rows, {x_rows});
  ASSERT_EQ(embedding.form().pairing, Pairing::expansion);
  const auto check = [&]<class T>(T epsilon, Entries entries, const MatrixXd& exact) {
    const Buffer<double> out(backend_, x.rows());
    backend_.kernel_product(
        Pairs<T>{embedding.form(), embedding.embed<T>(x_rows), embedding.embed<T>(z_rows)}, entries, put(v),
        out);
    EXPECT_TRUE(near(get(out), exact * v, exact * v.cwiseAbs() * 16 * epsilon));
  };
  check(std::numeric_limits<float>::epsilon(), Entries::plain, matrix);
  check(std::numeric_limits<double>::epsilon(), Entries::squared, matrix.cwiseAbs2());
}

TEST_F(Conformance, ScreeningStaysWithinItsBound) {
  for (const Kernel& kernel : {gaussian(0.2), gaussian(2.5), gaussian(30), gaussian(3000), multiscale(1),
                               multiscale(3000), matern12(3000), matern32(1), matern52(3000),
                               inverse_multiquadric(30), wendland(2), polynomial(4, 0.3)}) {
    const double offset = is_radial(kernel.family) ? 1000 : 0;
    const MatrixXd x = (random_matrix(90, 3, 8) / 1.1).array() + offset;
    const Buffer<double> data = put(x);
    const Embedding embedding(backend_, ScaledKernel::as_given(kernel, 3), data, {});
    const Buffer<float> points = embedding.embed_for_screening(data);
    const Buffer<float> screened(backend_, 90, 90);
    backend_.kernel_block({embedding.form(), points, points}, screened);

    const RoundingBound bound = embedding.screening_bound();
    const double for_sums = (kLongestSingleSum + 1) * 0x1p-24;
    const MatrixXd exact = textbook_kernel(kernel, x, x);
    EXPECT_TRUE(near(get(screened), exact,
                     ((bound.relative - for_sums) * exact.cwiseAbs()).array() + bound.absolute));
    EXPECT_LT(bound.relative + bound.absolute, 1e-3);
  }
}

TEST_F(Conformance, LengthScalesDivideTheFeatures) {
  const MatrixXd x = random_matrix(9, 2, 9);
  MatrixXd values(9, 9);
  kernel_matrix(context_, matern32().with_length_scales({0.5, 4}), view(x), view(x), view(values));
  const MatrixXd divided = x * Eigen::Vector2d(2, 0.25).asDiagonal();
  EXPECT_TRUE(near(values, textbook_kernel(matern32(0.5), divided, divided), 1e-15));
  kernel_matrix(context_, gaussian().with_length_scales({0.25}), view(x), view(x), view(values));
  EXPECT_TRUE(near(values, textbook_kernel(gaussian(8), x, x), 1e-14));
}

TEST_F(Conformance, GaussianIsAccurateOverItsWholeRange) {
  const auto check = [&]<class T>(T largest_exponent) {
    const Eigen::VectorX<T> x = Eigen::VectorX<T>::LinSpaced(500, 0, std::sqrt(largest_exponent));
    const Eigen::VectorX<T> origin = Eigen::VectorX<T>::Zero(1);
    Eigen::VectorX<T> values(500);
    kernel_matrix(context_, gaussian(1), view(x), view(origin), view(values));
    const Eigen::ArrayXd exponent = x.template cast<double>().array().square();
    const VectorXd exact = textbook_kernel(gaussian(1), x.template cast<double>(), VectorXd::Zero(1));
    // The exponent carries a few roundings, which the exponential multiplies by its size.
    const VectorXd allowed = exact.array() * (3 + 2 * exponent) * std::numeric_limits<T>::epsilon();
    EXPECT_TRUE(near(values.template cast<double>(), exact,
                     allowed.cwiseMax(std::exp2(-double{kUnderflowExponent<T>}))));
    EXPECT_EQ(values[0], 1);
  };
  check(120.0F);
  check(800.0);
}

}  // namespace
}  // namespace greedy::test
