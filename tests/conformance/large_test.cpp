// Sizes at which every thread and multiprocessor is busy. They are too slow for the emulator.
#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

using Large = Conformance;

TEST_F(Large, ProductsMatchOnSampledRowsAndRepeatTheirBits) {
  const Index rows = device_under_test() == Device::cuda ? 300'007 : 9'001;
  const auto sample = Eigen::seq(0, rows - 1, rows / 23);
  for (const Index features : {3, 8, 37}) {
    const Kernel kernel = gaussian(2.0 / static_cast<double>(features));
    const Eigen::MatrixXf x = random_matrix(rows, features, 1).cast<float>();
    const Eigen::MatrixXf copy = random_matrix(rows, features, 1).cast<float>();  // Hides the symmetry.
    const Eigen::VectorXf v = random_matrix(rows, 1, 2).cast<float>();
    const VectorXd expected =
        textbook_kernel(kernel, x(sample, Eigen::all).cast<double>(), x.cast<double>()) * v.cast<double>();
    for (const View z : {view(x), view(copy)}) {
      Eigen::VectorXf out(rows);
      Eigen::VectorXf again(rows);
      kernel_product(context_, kernel, view(x), z, view(v), view(out));
      kernel_product(context_, kernel, view(x), z, view(v), view(again));
      EXPECT_TRUE(near(out(sample).cast<double>(), expected, 1e-6 * v.norm()));
      EXPECT_EQ(out, again);
    }
  }
}

TEST_F(Large, TopOfAMillion) {
  const VectorXd scores = random_matrix(1'000'003, 1, 3);
  for (const Index count : {32, 1000, 5000}) {
    EXPECT_EQ(top_indices(context_, view(scores), count), top_indices(reference_, view(scores), count));
  }
}

TEST_F(Large, ScreeningChoosesTheAtomsOfDoubleSweepsWithoutMakingThem) {
  const MatrixXd x = random_matrix(3000, 6, 4);
  const VectorXd y = smooth_target(x);
  Rpsgla options{.kernel = gaussian(2), .max_iterations = 25, .storage = Storage::stored_double};
  const Summary exact = fit(context_, view(x), view(y), options).summary;
  EXPECT_EQ(exact.double_sweeps, 25);
  for (const Storage storage : {Storage::stored_single, Storage::stored_half, Storage::recomputed}) {
    options.storage = storage;
    const Summary screened = fit(context_, view(x), view(y), options).summary;
    EXPECT_EQ(screened.center_indices, exact.center_indices);
    EXPECT_EQ(screened.double_sweeps, 0);
  }
}

TEST_F(Large, CrowdedAtomsWidenThePoolBeforeADoubleSweep) {
  const MatrixXd x = random_matrix(300, 1, 5);
  const VectorXd y = smooth_target(x);
  const VectorXd centers = VectorXd::LinSpaced(60'000, -1, 1);
  Rpsgla options{.kernel = gaussian(8),
                 .atoms_per_step = 1,
                 .max_iterations = 6,
                 .centers = view(centers),
                 .storage = Storage::recomputed};
  const Summary screened = fit(context_, view(x), view(y), options).summary;
  EXPECT_EQ(screened.double_sweeps, 0);
  EXPECT_EQ(screened.center_indices, fit(reference_, view(x), view(y), options).summary.center_indices);
}

}  // namespace
}  // namespace greedy::test
