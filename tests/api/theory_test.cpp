// What the paper's theory promises of sparse coding, and of its convex form.
#include <algorithm>
#include <bit>

#include "support/support.hpp"

namespace greedy::test {
namespace {

/// [I, H], whose coherence is 1 / sqrt(rows).
MatrixXd spikes_and_hadamard(unsigned rows) {
  MatrixXd dictionary = MatrixXd::Identity(rows, Index{2} * rows);
  for (unsigned i = 0; i < rows; ++i) {
    for (unsigned j = 0; j < rows; ++j)
      dictionary(i, rows + j) = (1 - 2 * (std::popcount(i & j) % 2)) / std::sqrt(rows);
  }
  return dictionary;
}

VectorXd approximant(const MatrixXd& dictionary, const SparseCode& code) {
  return dictionary(Eigen::all, code.support) * to_vector(code.coefficients);
}

class Sparse : public testing::Test {
 protected:
  SparseCode code(const VectorXd& y, const SparseOptions& options) {
    return sparse_code(context_, view(dictionary_), view(y), options).at(0);
  }

  Context context_;
  MatrixXd dictionary_ = spikes_and_hadamard(256);
};

TEST_F(Sparse, CorollaryOneHolds) {
  const double mu = coherence(context_, view(dictionary_));
  EXPECT_DOUBLE_EQ(mu, 1.0 / 16);
  EXPECT_EQ(admissible_atoms_per_step(mu), 9);
  EXPECT_DOUBLE_EQ(error_constant(9, mu, 0.5), 5.5 * 1.5 / (0.25 * std::sqrt(0.5)));
  EXPECT_THAT([&] { error_constant(10, mu); }, throws<SettingError>("allows 9 atoms"));
  EXPECT_EQ(admissible_atoms_per_step(1), 1);

  for (const Index s : {1, 4, 9}) {
    for (const double t : {1.0, 0.5}) {
      for (const int power : {1, 9, 99}) {
        const VectorXd c = random_matrix(512, 1, power).array().pow(power);
        const SparseCode found =
            code(dictionary_ * c, {.method = SparseMethod::rpsga, .atoms_per_step = s, .weakness = t});
        for (Index k = 1; k <= found.iterations(); ++k) {
          ASSERT_LE(found.residual_norms[k],
                    error_constant(s, mu, t) * c.lpNorm<1>() / std::sqrt(s * (k + 1)));
          ASSERT_LE(found.residual_norms[k], found.residual_norms[k - 1]);
        }
        EXPECT_LT(found.residual_norms.back(), 1e-3 * found.residual_norms[0]);
      }
    }
  }
}

// Tropp, IEEE Transactions on Information Theory 50, 2004: fewer than (1 / mu + 1) / 2 atoms are always
// found.
TEST_F(Sparse, PlantedSupportsAreRecovered) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    std::vector<Index> planted(8);
    for (Index i = 0; i < 8; ++i) planted[i] = 64 * i + (7 * i * seed + seed) % 64;
    const VectorXd y = dictionary_(Eigen::all, planted) * random_matrix(8, 1, seed);
    for (const SparseMethod method :
         {SparseMethod::oga, SparseMethod::pga, SparseMethod::gafr, SparseMethod::rpga}) {
      const SparseCode found = code(y, {.method = method, .tolerance = 1e-10});
      EXPECT_THAT(found.support, testing::UnorderedElementsAreArray(planted)) << name(method);
      EXPECT_EQ(found.stop_reason, StopReason::tolerance);
      EXPECT_LE((y - approximant(dictionary_, found)).norm(), 1.01e-10 * y.norm());
    }
  }
}

TEST_F(Sparse, WeakStepsMeetTheirWeaknessAndSpareAtoms) {
  dictionary_ = random_matrix(20, 60, 1).colwise().normalized();
  const VectorXd y = random_matrix(20, 1, 2);
  const std::vector<double> weakness{1, 1, 0.8, 0.5, 0.3};
  VectorXd before = VectorXd::Zero(20);
  SparseCode weak;
  for (Index k = 1; k <= 60; ++k) {
    weak = code(y, {.method = SparseMethod::pga, .max_iterations = k, .weakness = weakness});
    const double best = (dictionary_.transpose() * (y - before)).cwiseAbs().maxCoeff();
    const VectorXd after = approximant(dictionary_, weak);
    EXPECT_GE((after - std::exchange(before, after)).norm(),
              weakness[std::min<Index>(k - 1, 4)] * best - 1e-14);
  }
  EXPECT_LT(weak.support.size(), code(y, {.method = SparseMethod::pga, .max_iterations = 60}).support.size());
}

TEST_F(Sparse, TheResidualNeverRisesOnOverlappingAtoms) {
  const VectorXd x = random_matrix(300, 1, 1);
  dictionary_ = textbook_kernel(gaussian(1), x, VectorXd::LinSpaced(200, -1, 1));
  const VectorXd y = x.array() * (3 * x.array()).sin();
  for (const SparseMethod method : {SparseMethod::osga, SparseMethod::rpsga}) {
    const SparseCode found = code(y, {.method = method, .atoms_per_step = 5});
    for (Index k = 1; k <= found.iterations(); ++k)
      ASSERT_LE(found.residual_norms[k], found.residual_norms[k - 1] + 1e-9);
    EXPECT_NEAR((y - approximant(dictionary_, found)).norm(), found.residual_norms.back(), 1e-8);
    EXPECT_LT(found.residual_norms.back(), 0.05 * y.norm());
  }
}

TEST_F(Sparse, TheAtomLimitIsMetExactly) {
  for (const SparseMethod method : {SparseMethod::osga, SparseMethod::rpsga}) {
    const SparseCode found = code(random_matrix(256, 1, 1), {.method = method, .max_atoms = 10});
    EXPECT_EQ(found.support.size(), 10);
    EXPECT_EQ(found.stop_reason, StopReason::atom_limit);
  }
}

TEST_F(Sparse, AConvexObjectiveFallsToItsMinimumWithinItsDomain) {
  dictionary_ = random_matrix(12, 40, 1);
  const Eigen::ArrayXd counts = (3 * random_matrix(12, 1, 2)).array().exp();
  // A Poisson likelihood with the rates 1 + point, which is least where they equal the counts.
  const auto poisson = [&](std::span<const double> point, std::span<double> gradient) {
    const Eigen::ArrayXd rates = 1 + Eigen::ArrayXd::Map(point.data(), 12);
    Eigen::ArrayXd::Map(gradient.data(), 12) = 1 - counts / rates;
    return rates.minCoeff() > 0 ? (rates - counts * rates.log()).sum() : HUGE_VAL;
  };
  const SparseMinimum found =
      sparse_minimize(context_, view(dictionary_), poisson, {.max_iterations = 20'000});
  EXPECT_TRUE(std::ranges::is_sorted(found.objectives, std::greater{}));
  EXPECT_NE(found.stop_reason, StopReason::iteration_limit);
  EXPECT_TRUE(near(approximant(dictionary_, found), counts - 1, 1e-4));
  EXPECT_EQ(sparse_minimize(context_, view(dictionary_), poisson, {.max_atoms = 6}).support.size(), 6);
}

TEST_F(Sparse, RefusesWhatItCannotUse) {
  VectorXd y = VectorXd::Ones(256);
  const auto coding = [&](const SparseOptions& options) { return [&, options] { code(y, options); }; };
  EXPECT_THAT(coding({.atoms_per_step = 2}), throws<SettingError>("oga takes one atom per step"));
  EXPECT_THAT(coding({.method = SparseMethod::rga}), throws<SettingError>("needs a radius"));
  EXPECT_THAT(coding({.radius = 1}), throws<SettingError>("only rga"));
  EXPECT_THAT(coding({.weakness = 0.0}), throws<SettingError>("weakness"));
  EXPECT_THAT([&] { code(y.head(3), {}); }, throws<DataError>("signals has 3 rows"));
  EXPECT_THAT(sparse_code(context_, view(dictionary_), view(MatrixXd(256, 0))), testing::IsEmpty());
  y[7] = NAN;
  EXPECT_THAT(coding({}), throws<DataError>("NaN"));
  const auto nowhere = [](auto /*point*/, auto /*gradient*/) { return HUGE_VAL; };
  EXPECT_THAT([&] { sparse_minimize(context_, view(dictionary_), nowhere); },
              throws<DataError>("at the origin"));
}

}  // namespace
}  // namespace greedy::test
