// Sweeps, dense algebra and reductions against Eigen and against their defining properties.
#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

class Algebra : public Conformance {
 protected:
  template <class T>
  void check_sweep(Index rows, Index columns, Index row_offset) {
    const MatrixXd a = random_matrix(rows + row_offset, columns, 1);
    const VectorXd v = random_matrix(rows, 1, 2);
    const Buffer<T> stored = put<T>(a);
    const Buffer<double> out(backend_, columns);
    backend_.sweep(stored.row_range(row_offset, rows), put(v), out);
    EXPECT_TRUE(near(get(out), a.bottomRows(rows).transpose() * v,
                     2 * std::numeric_limits<T>::epsilon() * v.lpNorm<1>()));
  }

  template <class T>
  void check_multiply(Index rows, Index columns, Index depth, Transpose transpose, T beta) {
    const MatrixXd a = random_matrix(rows, depth, 3);
    const MatrixXd b = random_matrix(depth, columns, 4);
    const MatrixXd before = random_matrix(rows, columns, 5);
    const Buffer<T> out = put<T>(beta == 0 ? MatrixXd::Constant(rows, columns, NAN) : before);
    backend_.multiply(Product<T>{put<T>(transpose == Transpose::yes ? a.transpose() : a), put<T>(b), out,
                                 transpose, -2, beta});
    EXPECT_TRUE(near(get(out), -2 * a * b + beta * before,
                     4 * static_cast<double>(depth + 1) * std::numeric_limits<T>::epsilon()));
  }

  static MatrixXd positive_definite(Index size) {
    const MatrixXd root = random_matrix(3 * size, size, 6);
    return root.transpose() * root;
  }

  /// Only the upper triangle may be read.
  static MatrixXd poison_lower(MatrixXd matrix) {
    matrix.triangularView<Eigen::StrictlyLower>().setConstant(NAN);
    return matrix;
  }
};

TEST_F(Algebra, Sweep) {
  for (const auto& [rows, columns, offset] :
       {std::array<Index, 3>{1, 1, 0}, {67, 13, 0}, {67, 13, 1}, {4101, 21, 0}, {2050, 1, 3}}) {
    check_sweep<float>(rows, columns, offset);
    check_sweep<double>(rows, columns, offset);
  }
}

TEST_F(Algebra, SweepBothWays) {
  using Steps = Eigen::MatrixX<std::uint16_t>;
  for (const auto& [rows, columns, offset] :
       {std::array<Index, 3>{1, 1, 0}, {67, 13, 1}, {536, 269, 0}, {2400, 9, 0}}) {
    const Steps steps =
        (random_matrix(rows + offset, columns, 1).cwiseAbs().cwiseMin(1) * 65535).cast<std::uint16_t>();
    const Buffer<std::uint16_t> room(backend_, steps.size());
    backend_.upload(steps.data(), Elements(room).data, steps.size() * kSizeOf<std::uint16_t>);
    const Matrix<std::uint16_t> stored{Elements(room).data + offset, rows, columns, steps.rows()};
    const VectorXd v = random_matrix(rows, 1, 2);
    const VectorXd w = random_matrix(columns, 1, 3);
    const Buffer<double> column_sums(backend_, columns);
    const Buffer<double> row_sums(backend_, rows);
    backend_.sweep_both_ways({stored, put(v), put(w), column_sums, row_sums});

    const MatrixXd a = steps.bottomRows(rows).cast<double>();
    const auto within_bound = [](const MatrixXd& sums, const MatrixXd& terms, const VectorXd& weights) {
      const VectorXd bound = (kLongestSingleSum + 2) * 0x1p-24 * terms * weights.cwiseAbs();
      return ((sums - terms * weights).array().abs() <= bound.array()).all();
    };
    EXPECT_TRUE(within_bound(get(column_sums), a.transpose(), v));
    EXPECT_TRUE(within_bound(get(row_sums), a, w));
  }
}

TEST_F(Algebra, SquaredColumnNorms) {
  for (const auto& [rows, columns] : {std::pair{1, 1}, {37, 11}, {4101, 43}}) {
    const MatrixXd a = random_matrix(rows, columns, 8);
    const Buffer<double> out(backend_, columns);
    backend_.squared_column_norms(put(a), out);
    const VectorXd exact = a.cast<long double>().colwise().squaredNorm().cast<double>();
    EXPECT_TRUE(near(get(out), exact, 8 * kEpsilon * rows));
  }
}

TEST_F(Algebra, SinglePrecisionSweepCarriesLongSumsInDouble) {
  constexpr Index kRows = 70'000;
  const Buffer<double> out(backend_, 1);
  backend_.sweep(put<float>(VectorXd::Constant(kRows, 0.1F)), put(VectorXd::Ones(kRows)), out);
  EXPECT_NEAR(get(out)(0, 0) / (kRows * double{0.1F}), 1, kLongestSingleSum * 0x1p-24);
}

TEST_F(Algebra, Multiply) {
  for (const Transpose transpose : {Transpose::no, Transpose::yes}) {
    for (const auto& [rows, columns, depth] :
         {std::array<Index, 3>{1, 1, 1}, {70, 1, 9}, {5, 7, 66}, {13, 12, 3001}}) {
      for (const float beta : {0.0F, 0.5F}) {
        check_multiply<float>(rows, columns, depth, transpose, beta);
        check_multiply<double>(rows, columns, depth, transpose, beta);
      }
    }
  }
}

TEST_F(Algebra, MultiplySmallMatricesOfEveryHeight) {
  for (Index rows = 7; rows <= 41; ++rows) {
    check_multiply<double>(rows, 1 + rows % 9, 1 + rows % 5, Transpose::no, 0.5);
    check_multiply<double>(rows, 1 + rows % 9, 168 - rows * 3, Transpose::yes, rows % 2 == 0 ? 0 : 0.5);
  }
}

TEST_F(Algebra, MultiplyByATranspose) {
  for (const auto& [columns, depth] : {std::pair{1, 5}, {9, 1}, {66, 7}}) {
    const MatrixXd a = random_matrix(70, depth, 1);
    const MatrixXd b = random_matrix(columns, depth, 2);
    const MatrixXd before = random_matrix(70, columns, 3);
    const Buffer<double> out = put(before);
    backend_.multiply(Product<double>{put(a), put(b), out, Transpose::no, -1, 1, Transpose::yes});
    EXPECT_TRUE(near(get(out), before - a * b.transpose(), 1e-14));
  }
}

TEST_F(Algebra, CholeskyAndTriangularSolves) {
  for (const Index size : {1, 7, 67}) {
    const MatrixXd a = positive_definite(size);
    const Buffer<double> factor = put(poison_lower(a));
    ASSERT_TRUE(backend_.cholesky(factor));
    const MatrixXd r = get(factor).triangularView<Eigen::Upper>();
    EXPECT_TRUE(near(r.transpose() * r, a, 1e-14 * a.norm()));

    const MatrixXd b = random_matrix(size, 3, 7);
    const Buffer<double> solution = put(b);
    backend_.solve_triangular(factor, Transpose::yes, solution);
    EXPECT_TRUE(near(r.transpose() * get(solution), b, 1e-13));
    backend_.solve_triangular(factor, Transpose::no, solution);
    EXPECT_TRUE(near(a * get(solution), b, 1e-13));
  }
}

TEST_F(Algebra, CholeskyRefusesAnIndefiniteMatrix) {
  for (const double bad : {std::nan(""), HUGE_VAL}) {
    EXPECT_FALSE(backend_.cholesky(put(Eigen::Vector3d(1, bad, 1).asDiagonal().toDenseMatrix())));
  }
  MatrixXd a = positive_definite(6);
  a(4, 4) = -1;
  EXPECT_FALSE(backend_.cholesky(put(a)));
}

TEST_F(Algebra, SymmetricEigen) {
  for (const Index size : {1, 2, 3, 5, 32, 67, 96, 99}) {
    const MatrixXd points = random_matrix(size, 1, 1);
    const MatrixXd identity = MatrixXd::Identity(size, size);
    const VectorXd grades = Eigen::pow(0.1, Eigen::ArrayXd::LinSpaced(size, 0, 200));
    // Wilkinson's matrix has pairs of eigenvalues that agree to rounding.
    MatrixXd wilkinson = VectorXd::LinSpaced(size, -0.5, 0.5).cwiseAbs().asDiagonal();
    for (Index i = 1; i < size; ++i) {
      wilkinson(i, i - 1) = wilkinson(i - 1, i) = 1 / static_cast<double>(size);
    }
    const std::vector<MatrixXd> matrices{positive_definite(size) - identity,
                                         0 * identity,
                                         identity,
                                         MatrixXd::Ones(size, size),
                                         textbook_kernel(gaussian(1), points, points),
                                         grades.asDiagonal() * positive_definite(size) * grades.asDiagonal(),
                                         textbook_kernel(gaussian(0.01), points, points),
                                         1e100 * wilkinson,
                                         1e-100 * wilkinson};
    for (const MatrixXd& a : matrices) {
      SCOPED_TRACE(testing::Message() << "size " << size << ", matrix " << &a - matrices.data());
      const Buffer<double> stored = put(poison_lower(a));
      const Buffer<double> eigenvalues(backend_, size);
      backend_.symmetric_eigen(stored, eigenvalues);
      const MatrixXd vectors = get(stored);
      const VectorXd values = get(eigenvalues);
      EXPECT_TRUE(std::is_sorted(values.begin(), values.end()));
      EXPECT_TRUE(near(vectors.transpose() * vectors, identity, 1e-13));
      EXPECT_TRUE(near(vectors * values.asDiagonal() * vectors.transpose(), a, 1e-14 * a.norm()));
    }
  }
}

TEST_F(Algebra, SingularVectorsOfLowRankAndGradedMatrices) {
  for (const Index size : {5, 64, 99}) {
    const VectorXd grades = Eigen::pow(0.1, Eigen::ArrayXd::LinSpaced(size, 0, 300));
    const std::vector<MatrixXd> matrices{MatrixXd::Ones(size + 30, size),
                                         random_matrix(size + 30, size, 1) * grades.asDiagonal()};
    for (const MatrixXd& a : matrices) {
      SCOPED_TRACE(testing::Message() << "size " << size << ", matrix " << &a - matrices.data());
      const Buffer<double> vectors(backend_, a.rows(), size);
      const Buffer<double> values(backend_, size);
      backend_.singular_vectors(put(a), vectors, values);
      const MatrixXd scaled = get(vectors) * get(values).asDiagonal();
      EXPECT_TRUE(near(scaled * scaled.transpose(), a * a.transpose(), 1e-14 * a.squaredNorm()));
    }
  }
}

TEST_F(Algebra, MapsAndReductionsVisitEveryRowOnce) {
  for (const Index rows : {1, 255, 257, 17'001}) {
    const VectorXd values = VectorXd::LinSpaced(rows, 1, static_cast<double>(rows));
    const Buffer<double> stored = put(values);
    backend_.for_each(rows, 1, maps::Normalize{stored, 1, -2, stored});
    const VectorXd expected = -2 * (values.array() - 1);
    EXPECT_EQ(get(stored), expected);

    // Integers this small add without rounding, in any order.
    const Tally tally = backend_.reduce(rows, reductions::Moments{stored});
    EXPECT_EQ(tally.first, expected.sum());
    EXPECT_EQ(tally.second, expected.squaredNorm());
    EXPECT_EQ(tally.largest, -expected.minCoeff());
  }
}

TEST_F(Algebra, BuffersCountAgainstTheBudgetUntilReleased) {
  Context small(options_under_test(1 << 20));
  Backend& backend = small.backends().get(device_under_test());
  {
    const Buffer<double> most(backend, 100'000);
    EXPECT_THAT([&] { Buffer<double>(backend, 100'000); }, throws<MemoryError>("needs 1.5 MiB"));
  }
  EXPECT_EQ(backend.available_bytes(), 1 << 20);
}

TEST_F(Conformance, GramWritesTheUpperTriangle) {
  for (const auto& [rows, columns] : {std::pair{5, 9}, {700, 33}, {3, 770}}) {
    const MatrixXd a = random_matrix(rows, columns, 1);
    const MatrixXd before = random_matrix(columns, columns, 2);
    const Buffer<double> out = put(before);
    backend_.gram(put(a), -2, 0.5, out);
    const MatrixXd expected = (0.5 * before - 2 * a.transpose() * a).triangularView<Eigen::Upper>();
    EXPECT_TRUE(near(MatrixXd(get(out).triangularView<Eigen::Upper>()), expected, 1e-11));
  }
}

}  // namespace
}  // namespace greedy::test
