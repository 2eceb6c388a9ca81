#include "support/fit_fixture.hpp"

namespace greedy::test {
namespace {

using Errors = FitFixture;

TEST_F(Errors, NonFiniteValuesAreLocated) {
  y_[17] = NAN;
  EXPECT_THAT([&] { run({}); }, throws<DataError>("y has NaN at row 17"));
  x_(3, 1) = INFINITY;
  EXPECT_THAT([&] { run({}); }, throws<DataError>("x has an infinity at row 3, column 1"));
}

TEST_F(Errors, ABadQueryIsLocatedAcrossBatches) {
  const Model model = run(Rpsgla{.kernel = gaussian(1), .max_iterations = 1}).model;
  Context small({.memory_budget = 16 << 10});
  x_(333, 1) = NAN;
  EXPECT_THAT([&] { predict(small, model, x_); }, throws<DataError>("queries has NaN at row 333, column 1"));
}

TEST_F(Errors, ShapesMustAgree) {
  const auto fit_on = [&](View x, View y, const Rpsgla& options = {}) {
    return [=, this] { fit(context_, x, y, options); };
  };
  EXPECT_THAT(fit_on(view(x_), view(y_.head(9))), throws<DataError>("y has 9 rows, but needs 350"));
  EXPECT_THAT(fit_on(view(x_), view(x_.leftCols(0))), throws<DataError>("y has no columns"));
  EXPECT_THAT(fit_on(view(x_.topRows(0)), view(y_.head(0))), throws<DataError>("x has no rows"));
  EXPECT_THAT(fit_on(view(x_.leftCols(0)), view(y_)), throws<DataError>("x has no features"));
  EXPECT_THAT(fit_on(row_major<double>(nullptr, 350, 2), view(y_)), throws<DataError>("null pointer"));
  EXPECT_THAT(fit_on(view(x_), view(y_), {.centers = view(y_)}), throws<DataError>("centers has 1 columns"));
  EXPECT_THAT(
      [&] { kernel_product(context_, gaussian(1), view(x_), view(x_), view(y_), view(noise_.head(3))); },
      throws<DataError>("out has 3 rows"));
  EXPECT_THAT(
      [&] {
        kernel_matrix(context_, gaussian(1), view(y_.head(3)), view(y_.head(3)), {noise_.data(), 3, 3, 1, 2});
      },
      throws<DataError>("overlap"));
}

TEST_F(Errors, ImpossibleSettingsAreNamed) {
  const std::vector<std::pair<FitOptions, const char*>> cases{
      {Rpsgla{.kernel = gaussian(0)}, "gamma must be positive"},
      {Rpsgla{.kernel = gaussian(NAN)}, "gamma must be positive"},
      {Rpsgla{.kernel = polynomial(0)}, "degree must be at least 1"},
      {Rpsgla{.kernel = gaussian(1), .relative_gamma = 2}, "not both"},
      {Rpsgla{.atoms_per_step = 0}, "atoms_per_step"},
      {Rpgla{.atoms_per_step = 2}, "one atom per step"},
      {Rpsgla{.max_iterations = -1}, "max_iterations"},
      {Osgla{.max_centers = 0}, "max_centers"},
      {Rpsgla{.tolerance = 1}, "tolerance"},
      {Rpsgla{.max_error = -1}, "max_error"},
      {Rpsgla{.weakness = {1, 0}}, "weakness must be in (0, 1]"},
      {Rpsgla{.weakness = 0.5, .candidates = 64}, "certify no weakness"},
      {Rpsgla{.atoms_per_step = 8, .candidates = 4}, "at least atoms_per_step"},
      {Rpsgla{.centers = view(x_), .candidates = 64}, "centers cannot be given"},
      {Rpsgla{.cutoff = 1e-8}, "cutoff must be in [1e-7, 1)"},
      {Rpsgla{.clip = false, .clip_bound = 1}, "clip_bound"}};
  for (const auto& each : cases) EXPECT_THAT([&] { run(each.first); }, throws<SettingError>(each.second));
  EXPECT_THAT([] { Context({.threads = 0}); }, throws<SettingError>("threads"));
  EXPECT_THAT([&] { kernel_matrix(context_, gaussian(), view(x_), view(x_), {}); },
              throws<SettingError>("needs a gamma"));
}

TEST_F(Errors, OverflowIsNamed) {
  for (const double scale : {1e3, 1e6}) {  // First only the squares overflow, and then the values.
    x_ = random_matrix(350, 2, 1) * scale;
    EXPECT_THAT([&] { run(Rpsgla{.kernel = polynomial(30, 1)}); }, throws<DataError>("overflow"));
  }
  x_ *= 1e300;
  EXPECT_THAT([&] { run(Rpsgla{.kernel = gaussian(1e100)}); }, throws<DataError>("overflow"));
}

TEST_F(Errors, AFitBeyondTheBudgetIsRefusedBeforeItReadsAnything) {
  const double one = 1;
  const View x(&one, Index{1} << 40, 100, 0, 0);
  for (const FitOptions& options : {FitOptions(Rpsgla{}), FitOptions(Auto{.max_centers = 10'000'000})}) {
    EXPECT_THAT([&] { fit(context_, x, x.column_range(0, 1), options); },
                throws<MemoryError>("PiB, but the memory budget is"));
  }
  Context small({.memory_budget = 600 << 10});
  EXPECT_THAT([&] { fit(small, view(x_), view(y_), Rpsgla{.storage = Storage::stored_double}); },
              throws<MemoryError>("stored kernel matrix needs"));
}

TEST_F(Errors, AMissingGpuIsExplained) {
  const DeviceStatus cuda = devices().front();
  if (cuda.available) GTEST_SKIP() << "this machine has a GPU";
  EXPECT_THAT(cuda.description, testing::ContainsRegex("no usable GPU|without nvcc"));
  EXPECT_THAT([] { Context({.device = Device::cuda}); }, throws<DeviceError>(cuda.description));
}

TEST_F(Errors, DeviceDataNeedsTheCudaDevice) {
  Context cpu({.device = Device::cpu});
  EXPECT_THAT([&] { top_indices(cpu, row_major(y_.data(), 350, 1, Memory::device), 1); },
              throws<DataError>("GPU memory"));
}

}  // namespace
}  // namespace greedy::test
