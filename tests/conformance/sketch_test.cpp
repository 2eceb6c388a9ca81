// The guarantees of Frequent Directions, for every form, on random and degenerate streams.
#include <Eigen/Eigenvalues>

#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

class Sketches : public Conformance, public testing::WithParamInterface<std::tuple<SketchBuffer, Shrink>> {
 protected:
  FrequentDirections sketch_of(const MatrixXd& rows, Index sketch_size) {
    FrequentDirections sketch(context_, rows.cols(), sketch_size,
                              {std::get<0>(GetParam()), std::get<1>(GetParam())});
    const Index cut = rows.rows() / 3;
    sketch.update(view(rows.topRows(cut)));
    sketch.update(view(rows.bottomRows(rows.rows() - cut)));
    return sketch;
  }

  static VectorXd eigenvalues(const MatrixXd& symmetric) {
    return Eigen::SelfAdjointEigenSolver<MatrixXd>(symmetric, Eigen::EigenvaluesOnly).eigenvalues();
  }

  static void check_guarantees(const FrequentDirections& sketch, const MatrixXd& rows) {
    const Index c = sketch.sketch_size();
    ASSERT_LT(sketch.rows(), std::get<0>(GetParam()) == SketchBuffer::doubled ? 2 * c : c);
    const std::vector<double> values = sketch.sketch();
    const MatrixXd columns = MatrixXd::Map(values.data(), rows.cols(), sketch.rows());
    const MatrixXd exact = rows.transpose() * rows;
    const double rounding = 1e-13 * exact.trace();

    const VectorXd missed = eigenvalues(exact - columns * columns.transpose());
    EXPECT_GE(missed.minCoeff(), -rounding);
    EXPECT_LE(missed.maxCoeff(), sketch.error_bound() + rounding);
    const VectorXd spectrum = eigenvalues(exact);
    for (Index k = 0; k < c; ++k) {
      const double tail = spectrum.head(std::max<Index>(rows.cols() - k, 0)).sum();
      EXPECT_LE(sketch.error_bound(), tail / static_cast<double>(c - k) + rounding) << "rank " << k;
    }
  }
};

TEST_P(Sketches, GuaranteesHoldOnRandomStreamsAndTheirMerges) {
  unsigned seed = 0;
  for (const auto& [columns, sketch_size] : {std::pair{1, 1}, {3, 5}, {9, 1}, {12, 4}, {70, 6}}) {
    MatrixXd rows = random_matrix(45, columns, ++seed);
    for (Index j = 0; j < columns; ++j) rows.col(j) *= std::pow(0.7, j);
    FrequentDirections merged = sketch_of(rows.topRows(28), sketch_size);
    check_guarantees(merged, rows.topRows(28));
    merged.merge(sketch_of(rows.bottomRows(17), sketch_size));
    check_guarantees(merged, rows);
    merged.merge(merged);
    check_guarantees(merged, rows.replicate(2, 1));
  }
}

TEST_P(Sketches, ZeroRepeatedAndRankOneRowsLoseNothing) {
  const MatrixXd direction = random_matrix(1, 8, 7);
  for (const MatrixXd& rows : {MatrixXd::Zero(20, 8).eval(), direction.replicate(20, 1).eval(),
                               (random_matrix(20, 1, 8) * direction).eval()}) {
    const FrequentDirections sketch = sketch_of(rows, 3);
    check_guarantees(sketch, rows);
    EXPECT_LE(sketch.error_bound(), 1e-13 * rows.squaredNorm());
  }
}

TEST_P(Sketches, ABadRowIsLocatedAndChangesNothing) {
  MatrixXd rows = random_matrix(12, 4, 9);
  FrequentDirections sketch = sketch_of(rows, 2);
  const std::vector<double> before = sketch.sketch();
  rows(11, 2) = NAN;
  EXPECT_THAT([&] { sketch.update(view(rows)); }, throws<DataError>("NaN at row 11, column 2"));
  EXPECT_THAT([&] { sketch.merge(FrequentDirections(context_, 4, 3)); },
              throws<DataError>("same columns and sketch size"));
  EXPECT_EQ(sketch.sketch(), before);
}

INSTANTIATE_TEST_SUITE_P(All, Sketches,
                         testing::Combine(testing::Values(SketchBuffer::doubled, SketchBuffer::per_row),
                                          testing::Values(Shrink::gram, Shrink::svd)));

}  // namespace
}  // namespace greedy::test
