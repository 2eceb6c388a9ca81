// Greedy paths on coherent dictionaries are chaotic, so whole fits cannot be compared. Instead every step is
// replayed from the backend's own state, on the reference backend's kernel matrix and by an SVD.
#include <Eigen/SVD>

#include "api/settings.hpp"
#include "conformance/harness.hpp"
#include "pursuit/kernel_pursuit.hpp"

namespace greedy::test {
namespace {

struct Scenario {
  const char* name;
  FitOptions options;
  Index rows;
  Index features;
  Index given_centers;  ///< 0 if the centers are the rows.
  Index steps;
};

class Replay : public Conformance, public testing::WithParamInterface<Scenario> {
 protected:
  Replay() {
    kernel_matrix(reference_, settings_.options.kernel.value(), view(x_), view(centers_), view(matrix_));
    normalized_ = matrix_.colwise().normalized();
  }

  void check_selection(const std::vector<Index>& atoms, const VectorXd& residual, Index step) const {
    ASSERT_EQ(std::ssize(atoms), settings_.atoms_per_step);
    ASSERT_EQ(std::ranges::adjacent_find(atoms, std::greater_equal{}), atoms.end())
        << "atoms must be distinct";
    if (settings_.options.candidates) return;  // A sample promises nothing about the atoms outside it.

    VectorXd scores = (normalized_.transpose() * residual).cwiseAbs();
    if (settings_.orthogonal()) scores(used_).setConstant(-1);
    const double weakest = scores(atoms).minCoeff();
    scores(atoms).setConstant(-1);
    const std::vector<double>& weakness = settings_.options.weakness.values;
    EXPECT_GE(weakest, weakness[std::min(step, std::ssize(weakness) - 1)] * scores.maxCoeff() -
                           1e-12 * residual.norm());
  }

  void check_update(const std::vector<Index>& atoms, const VectorXd& before, const VectorXd& after) {
    const bool orthogonal = settings_.orthogonal();
    const VectorXd projected = orthogonal ? y_ : VectorXd(y_ - before);
    const Eigen::JacobiSVD<MatrixXd> svd(normalized_(Eigen::all, orthogonal ? used_ : atoms),
                                         Eigen::ComputeThinU);
    const Eigen::ArrayXd relative = svd.singularValues() / svd.singularValues()[0];
    const double cutoff = settings_.options.cutoff;
    if (((relative / cutoff - 1).abs() < 0.01).any()) return;  // Rounding decides which directions stay.

    const Index rank = (relative > cutoff).count();
    const MatrixXd basis = svd.matrixU().leftCols(rank);
    VectorXd expected = basis * (basis.transpose() * projected);
    if (!orthogonal) {
      expected += before;
      expected *= y_.dot(expected) / expected.squaredNorm();
      EXPECT_LE(std::abs((y_ - after).dot(after)), 1e-13 * y_.squaredNorm());
    }
    const double condition = 1 / relative[rank - 1];
    EXPECT_LE((after - expected).norm(),
              30 * kEpsilon * (condition * condition * projected.norm() + y_.norm()));
    ++replayed_updates_;
  }

  void check_terms(const Combination& terms, const VectorXd& values) const {
    const VectorXd coefficients = to_vector(terms.coefficients);
    const MatrixXd columns = matrix_(Eigen::all, terms.atoms);
    EXPECT_TRUE(near(columns * coefficients, values,
                     1e-13 * (columns.cwiseAbs() * coefficients.cwiseAbs()).maxCoeff()));
  }

  const Scenario& scenario_ = GetParam();
  Settings settings_ = resolve(scenario_.options, scenario_.rows);
  MatrixXd x_ = random_matrix(scenario_.rows, scenario_.features, 1);
  MatrixXd centers_ = scenario_.given_centers > 0
                          ? random_matrix(scenario_.given_centers, scenario_.features, 2)
                          : x_;
  VectorXd y_ = smooth_target(x_) + 0.1 * random_matrix(scenario_.rows, 1, 3);
  MatrixXd matrix_{x_.rows(), centers_.rows()};
  MatrixXd normalized_;
  std::vector<Index> used_;
  Index replayed_updates_ = 0;
};

TEST_P(Replay, EveryStepIsValid) {
  const Buffer<double> x = put(x_);
  const Buffer<double> y = put(y_);
  const Buffer<double> centers = put(centers_);
  Problem problem{{x, y}};
  if (scenario_.given_centers > 0) problem.given_centers = centers;
  KernelPursuit parts(backend_, problem, ScaledKernel::as_given(settings_.options.kernel.value(), x_.cols()),
                      settings_);
  Pursuit& pursuit = parts.pursuit();

  VectorXd before = VectorXd::Zero(y_.size());
  for (Index step = 0; step < scenario_.steps; ++step) {
    SCOPED_TRACE(testing::Message() << "step " << step);
    const std::vector<Index> all = pursuit.step(settings_.atoms_per_step).value_or(Update{}).added.atoms;
    const std::vector<Index> atoms(all.begin() + (settings_.orthogonal() ? std::ssize(used_) : 0), all.end());
    const VectorXd after = get(pursuit.approximation().values());

    ASSERT_NO_FATAL_FAILURE(check_selection(atoms, y_ - before, step));
    used_.insert(used_.end(), atoms.begin(), atoms.end());
    check_update(atoms, before, after);
    check_terms(pursuit.approximation().terms(), after);
    before = after;
  }
  EXPECT_GT(replayed_updates_, scenario_.steps / 2);
}

INSTANTIATE_TEST_SUITE_P(
    All, Replay,
    testing::Values(
        Scenario{"coherent_stored",
                 Rpsgla{.kernel = gaussian(1), .atoms_per_step = 5, .storage = Storage::stored_double}, 130,
                 1, 50, 12},
        Scenario{"coherent_screened",
                 Rpsgla{.kernel = gaussian(0.3), .atoms_per_step = 5, .storage = Storage::recomputed}, 270, 1,
                 0, 8},
        Scenario{"narrow",
                 Rpsgla{.kernel = gaussian(12), .atoms_per_step = 9, .storage = Storage::recomputed}, 150, 2,
                 0, 6},
        Scenario{"many_features",
                 Rpsgla{.kernel = gaussian(0.1), .atoms_per_step = 7, .storage = Storage::stored_single}, 140,
                 11, 0, 6},
        Scenario{"half", Rpsgla{.kernel = matern32(2), .atoms_per_step = 6, .storage = Storage::stored_half},
                 150, 3, 0, 6},
        Scenario{"weak",
                 Rpsgla{.kernel = gaussian(1),
                        .atoms_per_step = 4,
                        .weakness = {1, 0.9, 0.5},
                        .storage = Storage::recomputed},
                 140, 2, 135, 6},
        Scenario{"polynomial",
                 Rpsgla{.kernel = polynomial(3, 0.5), .atoms_per_step = 3, .storage = Storage::recomputed},
                 90, 3, 0, 6},
        Scenario{"sampled", Rpsgla{.kernel = gaussian(2), .atoms_per_step = 4, .candidates = 15}, 140, 2, 0,
                 5},
        Scenario{"one_atom", Rpgla{.kernel = gaussian(2)}, 70, 2, 0, 8},
        Scenario{"orthogonal_by_cholesky", Osgla{.kernel = gaussian(6), .atoms_per_step = 6}, 100, 3, 0, 6},
        Scenario{"orthogonal_truncated",
                 Osgla{.kernel = gaussian(1), .atoms_per_step = 2, .storage = Storage::recomputed}, 90, 1, 30,
                 9}),
    [](const testing::TestParamInfo<Scenario>& each) { return each.param.name; });

}  // namespace
}  // namespace greedy::test
