// What a fit costs besides arithmetic, by the emulator's counters.
#include "conformance/harness.hpp"
#include "emulator/emulator.hpp"

namespace greedy::test {
namespace {

std::vector<emulator::Counters> counters_after_each_iteration(Rpsgla options, Index rows) {
  const MatrixXd x = random_matrix(rows, 2, 1);
  const MatrixXd centers = random_matrix(20, 2, 2);
  if (!options.candidates) options.centers = view(centers);
  std::vector<emulator::Counters> readings;
  options.progress = [&](const Progress&) {
    readings.push_back(emulator::counters());
    return true;
  };
  Context context(options_under_test());
  fit(context, view(x), view(smooth_target(x)), options);
  return readings;
}

TEST(Traffic, AnIterationMovesNoRowsAndSoonAllocatesNothing) {
  constexpr Index kRows = 1500;
  const Rpsgla exact{
      .kernel = gaussian(2), .atoms_per_step = 3, .max_iterations = 5, .storage = Storage::recomputed};
  Rpsgla sampled = exact;
  sampled.candidates = 8;
  for (const Rpsgla& options : {exact, sampled}) {
    const std::vector<emulator::Counters> readings = counters_after_each_iteration(options, kRows);
    ASSERT_EQ(readings.size(), 5);
    for (std::size_t i = 1; i < readings.size(); ++i) {
      EXPECT_LT(readings[i].transferred_bytes - readings[i - 1].transferred_bytes, kRows);
      EXPECT_LE(readings[i].launches - readings[i - 1].launches, 28);
    }
    EXPECT_EQ(readings.back().allocations, readings[1].allocations);
  }
}

TEST(Traffic, SignalsAdvanceTogether) {
  Context context(options_under_test());
  for (const Index atoms : {12, 300}) {  // With a Gram matrix, and without.
    const MatrixXd dictionary = random_matrix(6, atoms, 1);
    const auto launches = [&](Index signals) {
      const auto before = emulator::counters().launches;
      sparse_code(context, view(dictionary), view(random_matrix(6, signals, 2)), {.max_atoms = 3});
      return emulator::counters().launches - before;
    };
    EXPECT_EQ(launches(2), launches(9));
  }
}

TEST(Traffic, AStreamCostsLaunchesPerBlockAndNotPerRow) {
  constexpr Index kRows = 130;
  const MatrixXd x = random_matrix(kRows, 2, 4);
  const VectorXd y = smooth_target(x);
  const Ftl base{.kernel = gaussian(9), .budget = 8};
  Ftl sketched = base;
  sketched.sketch_size = 32;
  Context context(options_under_test());
  for (const OnlineOptions& options : std::initializer_list<OnlineOptions>{
           Ftl{.kernel = base.kernel, .budget = 8, .drift = 0}, base.as<OnlineMethod::nogd>(),
           base.as<OnlineMethod::fokr>(), sketched.as<OnlineMethod::sokr>(),
           sketched.as<OnlineMethod::sketched_ftl>()}) {
    OnlineRegressor learner(context, 2, options);
    const emulator::Counters before = emulator::counters();
    learner.learn(view(x), view(y));
    EXPECT_LT(emulator::counters().launches - before.launches, kRows / 3) << name(learner.method());
    EXPECT_LT(emulator::counters().transferred_bytes - before.transferred_bytes, kRows * 3 * 8 + 1000);
  }
}

TEST(Traffic, NothingLeaksAfterAFitOrAFailure) {
  const MatrixXd x = random_matrix(40, 2, 3);
  const std::int64_t before = emulator::counters().live_bytes;
  {
    Context context(options_under_test());
    fit(context, view(x), view(smooth_target(x)), Osgla{.kernel = gaussian(1), .max_iterations = 1});
    const Rpsgla failing{.kernel = gaussian(1),
                         .progress = [](const Progress&) -> bool { throw Error("stop"); }};
    EXPECT_THROW(fit(context, view(x), view(smooth_target(x)), failing), Error);
  }
  EXPECT_EQ(emulator::counters().live_bytes, before);
}

}  // namespace
}  // namespace greedy::test
