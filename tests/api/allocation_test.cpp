// A program of its own, because it replaces malloc to count calls: from the library, BLAS or anywhere else.
#include <atomic>

#include "support/support.hpp"

namespace {

std::atomic<long> allocations = 0;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" void* __libc_malloc(std::size_t bytes);
extern "C" void* __libc_memalign(std::size_t alignment, std::size_t bytes);
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

extern "C" GREEDY_API void* malloc(std::size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}

extern "C" GREEDY_API int posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) noexcept {
  ++allocations;
  *memory = __libc_memalign(alignment, bytes);
  return *memory != nullptr ? 0 : ENOMEM;
}

namespace greedy::test {
namespace {

TEST(Allocation, OneRowAtATimeAllocatesNothing) {
  const MatrixXd columns = random_matrix(8, 500, 1);
  Context context;
  for (const Index budget : {30, 200}) {
    const Ftl base{.kernel = gaussian(0.5), .budget = budget};
    Ftl fourier = base;
    fourier.feature_map = FeatureMap::fourier;
    for (const OnlineOptions& options : std::initializer_list<OnlineOptions>{
             base, fourier, base.as<OnlineMethod::nogd>(), base.as<OnlineMethod::fokr>(),
             base.as<OnlineMethod::sokr>(), base.as<OnlineMethod::sketched_ftl>()}) {
      const long at_start = allocations;
      OnlineRegressor learner(context, 8, options);
      const auto take = [&](Index i) {
        const std::span<const double> row(&columns(0, i), 8);
        return learner.predict_one(row) - learner.learn_one(row, row[0]);
      };
      take(0);
      const long before = allocations;
      double disagreement = 0;
      for (Index i = 1; i < columns.cols(); ++i) disagreement += std::abs(take(i));
      EXPECT_EQ(allocations - before, 0) << name(learner.method()) << " " << budget;
      EXPECT_GT(before, at_start);
      EXPECT_LT(disagreement, 1e-9);
    }
  }
}

TEST(Allocation, OnePointAllocatesNothing) {
  const MatrixXd x = random_matrix(100, 3, 2);
  Context context;
  const Model model = fit(context, view(x), view(smooth_target(x)), Auto{.clip_bound = 9}).model;
  const std::array point{0.1, 0.2, 0.3};
  std::array<double, 3> derivative{};
  const long before = allocations;
  const double value = model.predict_one(point);
  model.jacobian(point, derivative);
  EXPECT_EQ(allocations - before, 0);
  EXPECT_NEAR(value, std::sin(0.3) + 0.09, 1e-3);
  EXPECT_NEAR(derivative[2], 0.6, 1e-2);
}

}  // namespace
}  // namespace greedy::test
