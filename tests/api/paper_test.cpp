// Table 1 of the RPSGLA paper: test error on x sin(pi x), as the mean of 100 repeats.
#include <numbers>

#include "support/support.hpp"

namespace greedy::test {
namespace {

VectorXd paper_function(const VectorXd& x) { return x.array() * (std::numbers::pi * x.array()).sin(); }

template <Method kMethod>
double mean_test_error(Index atoms_per_step, double noise_variance) {
  constexpr unsigned kRepeats = 100;
  const VectorXd centers = VectorXd::LinSpaced(200, -1, 1);
  const BatchOptions<kMethod> options{.kernel = gaussian(1),
                                      .atoms_per_step = atoms_per_step,
                                      .max_iterations = 100,
                                      .centers = view(centers),
                                      .fit_intercept = false};
  Context context;
  std::mt19937 random(0);
  std::normal_distribution<double> normal;
  double total = 0;
  for (unsigned repeat = 0; repeat < kRepeats; ++repeat) {
    const VectorXd x = random_matrix(500, 1, 2 * repeat);
    const VectorXd queries = random_matrix(500, 1, 2 * repeat + 1);
    VectorXd y = paper_function(x);
    for (double& target : y) target += std::sqrt(noise_variance) * normal(random);
    const Model model = fit(context, view(x), view(y), options).model;
    total += std::pow(rms(predict(context, model, queries) - paper_function(queries)), 2);
  }
  std::printf("%s, noise variance %g: test MSE %.3g\n", name(kMethod), noise_variance, total / kRepeats);
  return total / kRepeats;
}

auto between(double low, double high) { return testing::AllOf(testing::Ge(low), testing::Le(high)); }

TEST(PaperTable1, Rpgla) {
  EXPECT_THAT(mean_test_error<Method::rpgla>(1, 0), between(0.028, 0.0305));
  EXPECT_THAT(mean_test_error<Method::rpgla>(1, 0.2), between(0.029, 0.0315));
}

TEST(PaperTable1, Rpsgla) {
  EXPECT_LE(mean_test_error<Method::rpsgla>(5, 0), 3.42e-4);
  EXPECT_THAT(mean_test_error<Method::rpsgla>(5, 0.2), between(1.6e-3, 3.0e-3));
}

TEST(PaperTable1, Osgla) {
  EXPECT_THAT(mean_test_error<Method::osgla>(5, 0), between(1.0e-7, 1.3e-7));
  EXPECT_THAT(mean_test_error<Method::osgla>(5, 0.2), between(2.6e-3, 4.2e-3));
}

}  // namespace
}  // namespace greedy::test
