// Sparse coding, against each method's definition in dense algebra.
#include <Eigen/QR>

#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

VectorXd dense(const SparseCode& code, Index atoms) {
  VectorXd coefficients = VectorXd::Zero(atoms);
  coefficients(code.support) = to_vector(code.coefficients);
  return coefficients;
}

bool is_orthogonal(SparseMethod method) {
  return method == SparseMethod::oga || method == SparseMethod::osga;
}

/// On atoms of unit norm.
VectorXd by_definition(const MatrixXd& atoms, const VectorXd& y, const SparseOptions& options) {
  const SparseMethod method = options.method.value_or(SparseMethod::oga);
  VectorXd c = VectorXd::Zero(atoms.cols());
  std::vector<Index> chosen;
  for (int k = 1; k <= options.max_iterations; ++k) {
    const VectorXd f = atoms * c;
    const VectorXd products = atoms.transpose() * (y - f);
    if (!is_orthogonal(method)) chosen.clear();
    for (Index i = 0; i < options.atoms_per_step.value_or(1); ++i) {
      VectorXd scores = products.cwiseAbs();
      scores(chosen).setConstant(-1);
      scores.maxCoeff(&chosen.emplace_back());
    }
    const MatrixXd block = atoms(Eigen::all, chosen);
    if (method == SparseMethod::rga && k > 1) {
      c *= 1 - 1.0 / k;
      c[chosen[0]] += std::copysign(options.radius.value_or(0) / k, products[chosen[0]]);
    } else if (method == SparseMethod::gafr && k > 1) {
      const VectorXd pair = (MatrixXd(y.size(), 2) << f, block).finished().householderQr().solve(y);
      c *= pair[0];
      c[chosen[0]] += pair[1];
    } else {
      c(chosen) += block.householderQr().solve(y - f);
    }
    if (method == SparseMethod::rpga || method == SparseMethod::rrga || method == SparseMethod::rpsga) {
      c *= y.dot(atoms * c) / (atoms * c).squaredNorm();
    }
  }
  return c;
}

class EverySparseMethod : public Conformance, public testing::WithParamInterface<SparseMethod> {
 protected:
  static SparseOptions options_for(Index iterations) {
    SparseOptions options{.method = GetParam(), .max_iterations = iterations};
    if (GetParam() == SparseMethod::osga || GetParam() == SparseMethod::rpsga) options.atoms_per_step = 3;
    if (GetParam() == SparseMethod::rga) options.radius = 9;
    return options;
  }
};

// One signal gets its products from the dictionary, and the batch from its Gram matrix.
TEST_P(EverySparseMethod, FollowsItsDefinitionOnScaledAtomsInABatchAndAlone) {
  const MatrixXd atoms = random_matrix(67, 75, 1).colwise().normalized();
  const VectorXd scales = Eigen::pow(1e6, random_matrix(75, 1, 2).array());
  const MatrixXd dictionary = atoms * scales.asDiagonal();
  const MatrixXd signals = random_matrix(67, 3, 3);
  const SparseOptions options = options_for(4);
  std::vector<SparseCode> codes = sparse_code(context_, view(dictionary), view(signals), options);
  codes.push_back(sparse_code(context_, view(dictionary), view(signals.col(0)), options).at(0));
  EXPECT_EQ(codes[3].support, codes[0].support);
  for (Index i = 0; const SparseCode& code : codes) {
    const VectorXd y = signals.col(i++ % 3);
    EXPECT_TRUE(near(dense(code, 75).cwiseProduct(scales), by_definition(atoms, y, options), 1e-13));
    EXPECT_EQ(code.stop_reason, StopReason::iteration_limit);
    ASSERT_EQ(code.iterations(), 4);
    EXPECT_NEAR(code.residual_norms[0], y.norm(), 1e-14);
    EXPECT_NEAR(code.residual_norms[4], (y - dictionary * dense(code, 75)).norm(), 1e-13);
  }
}

TEST_P(EverySparseMethod, CopesWithZeroRepeatedAndExtremeColumns) {
  const MatrixXd dictionary{{0, 1e-200, 1e-200, 0}, {0, 0, 0, -1e200}, {0, 0, 0, 0}};
  const MatrixXd signals{{0, 0, 2, 0}, {0, 0, 0, 1e250}, {0, 5, 0, 1e250}};
  const std::vector<SparseCode> codes =
      sparse_code(context_, view(dictionary), view(signals), options_for(9));
  EXPECT_THAT(codes[0].residual_norms, ElementsAre(0));
  EXPECT_EQ(codes[0].stop_reason, StopReason::tolerance);
  EXPECT_THAT(codes[1].support, IsEmpty());
  EXPECT_EQ(codes[1].stop_reason, StopReason::exhausted);
  EXPECT_THAT(codes[2].support, ElementsAre(1));
  EXPECT_THAT(codes[2].coefficients, ElementsAre(testing::DoubleEq(2e200)));
  EXPECT_EQ(codes[2].stop_reason, StopReason::tolerance);
  EXPECT_THAT(codes[3].support, ElementsAre(3));
  EXPECT_THAT(codes[3].coefficients, ElementsAre(testing::DoubleEq(-1e50)));
  EXPECT_DOUBLE_EQ(codes[3].residual_norms.back(), 1e250);
  EXPECT_EQ(codes[3].stop_reason, StopReason::exhausted);
}

INSTANTIATE_TEST_SUITE_P(All, EverySparseMethod, testing::ValuesIn(kSparseMethods),
                         [](const auto& each) { return name(each.param); });

using SparseCoding = Conformance;

TEST_F(SparseCoding, TakesNoMoreAtomsThanThereAreOrMatter) {
  const MatrixXd line = random_matrix(1, 45, 1);
  const double one = 1;
  const SparseCode single = sparse_code(context_, view(line), row_major(&one, 1, 1)).at(0);
  EXPECT_THAT(single.support, ElementsAre(0));
  EXPECT_DOUBLE_EQ(single.coefficients.at(0) * line(0, 0), 1);

  const MatrixXd tall = random_matrix(9, 3, 2);
  const VectorXd y = random_matrix(9, 1, 3);
  for (const SparseMethod method : {SparseMethod::osga, SparseMethod::rpsga}) {
    const SparseCode code =
        sparse_code(context_, view(tall), view(y), {.method = method, .atoms_per_step = 1000}).at(0);
    EXPECT_TRUE(near(dense(code, 3), tall.householderQr().solve(y), 1e-14));
    EXPECT_EQ(code.iterations(), 1);
    EXPECT_EQ(code.stop_reason, StopReason::exhausted);
  }
}

TEST_F(SparseCoding, SignalsStopEachInItsOwnTimeAcrossCallsAndBatches) {
  const MatrixXd dictionary = random_matrix(5, 7, 1);
  MatrixXd signals = random_matrix(5, 3, 2);
  signals.col(1) = dictionary.col(4);
  const SparseOptions options{.method = SparseMethod::pga, .max_iterations = 66};
  Context tight(options_under_test(8 << 10));
  const std::vector<SparseCode> codes = sparse_code(tight, view(dictionary), view(signals), options);
  EXPECT_EQ(codes[1].iterations(), 1);
  EXPECT_EQ(codes[2].iterations(), 66);
  const MatrixXd atoms = dictionary.colwise().normalized();
  EXPECT_TRUE(
      near(dictionary * dense(codes[2], 7), atoms * by_definition(atoms, signals.col(2), options), 1e-13));
}

TEST_F(SparseCoding, MinimizingTheSquaredLossFollowsRpsga) {
  const MatrixXd dictionary = random_matrix(30, 41, 1) * 7;
  const VectorXd y = random_matrix(30, 1, 2);
  const SparseOptions options{.method = SparseMethod::rpsga, .atoms_per_step = 3, .max_iterations = 4};
  const SparseCode expected = sparse_code(reference_, view(dictionary), view(y), options).at(0);
  for (const double unit : {1.0, 1e-9}) {
    const auto squared = [&](std::span<const double> point, std::span<double> gradient) {
      const VectorXd error = VectorXd::Map(point.data(), 30) - y;
      VectorXd::Map(gradient.data(), 30) = unit * error;
      return unit * error.squaredNorm() / 2;
    };
    const SparseMinimum found = sparse_minimize(context_, view(dictionary), squared, options);
    EXPECT_TRUE(near(dense(found, 41), dense(expected, 41), 1e-10));
    EXPECT_TRUE(near(to_vector(found.residual_norms) / unit, to_vector(expected.residual_norms), 1e-10));
  }
}

TEST_F(SparseCoding, CoherenceIsTheLargestOverlapOfTwoAtoms) {
  MatrixXd dictionary = random_matrix(7, 21, 1);
  const MatrixXd atoms = dictionary.colwise().normalized();
  const double expected = (atoms.transpose() * atoms - MatrixXd::Identity(21, 21)).cwiseAbs().maxCoeff();
  dictionary.conservativeResize(Eigen::NoChange, 23);
  dictionary.col(21).setZero();
  dictionary.col(22) = -3 * dictionary.col(2);
  Context tight(options_under_test(4 << 10));
  EXPECT_NEAR(coherence(tight, view(dictionary)), expected, 1e-15);
  dictionary.col(22) *= -1;
  EXPECT_NEAR(coherence(context_, view(dictionary)), 1, 1e-15);
}

}  // namespace
}  // namespace greedy::test
