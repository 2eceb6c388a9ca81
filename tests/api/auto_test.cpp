// The default fit on data whose truth is known.
#include <numbers>

#include "support/support.hpp"

namespace greedy::test {
namespace {

MatrixXd unit_cube(Index rows, Index columns, unsigned seed) {
  return (random_matrix(rows, columns, seed).array() + 1) / 2;
}

/// Of variance 1.
VectorXd noise(Index rows, unsigned seed) { return random_matrix(rows, 3, seed).rowwise().sum(); }

double deviation(const VectorXd& values) { return rms(values.array() - values.mean()); }

VectorXd franke(const MatrixXd& points) {
  const Eigen::ArrayXd x = 9 * points.col(0);
  const Eigen::ArrayXd y = 9 * points.col(1);
  return 0.75 * (-((x - 2).square() + (y - 2).square()) / 4).exp() +
         0.75 * (-(x + 1).square() / 49 - (y + 1) / 10).exp() +
         0.5 * (-((x - 7).square() + (y - 3).square()) / 4).exp() -
         0.2 * (-(x - 4).square() - (y - 7).square()).exp();
}

MatrixXd borehole_inputs(Index rows, unsigned seed) {
  const Eigen::RowVector<double, 8> least{0.05, 100, 63070, 990, 63.1, 700, 1120, 9855};
  const Eigen::RowVector<double, 8> most{0.15, 50000, 115600, 1110, 116, 820, 1680, 12045};
  return (unit_cube(rows, 8, seed) * (most - least).asDiagonal()).rowwise() + least;
}

VectorXd borehole(const MatrixXd& points) {
  const auto x = [&](Index k) { return points.col(k).array(); };
  const Eigen::ArrayXd log_ratio = (x(1) / x(0)).log();
  return 2 * std::numbers::pi * x(2) * (x(3) - x(5)) /
         (log_ratio * (1 + 2 * x(6) * x(2) / (log_ratio * x(0).square() * x(7)) + x(2) / x(4)));
}

class AutoFit : public testing::Test {
 protected:
  FitResult run(const MatrixXd& x, const MatrixXd& y, const FitOptions& options = {}) {
    return fit(context_, view(x), view(y), options);
  }

  /// As a fraction of the truth's deviation.
  double error(const Model& model, const MatrixXd& x, const VectorXd& truth, Index output = 0) {
    const MatrixXd predictions = predict(context_, model, x).reshaped(model.outputs(), x.rows());
    return rms(predictions.row(output).transpose() - truth) / deviation(truth);
  }
  double smooth_error(const Model& model) {
    const MatrixXd x = random_matrix(1000, model.features(), 99);
    return error(model, x, smooth_target(x));
  }

  Context context_;
  MatrixXd square_ = unit_cube(2000, 2, 1);
  MatrixXd test_square_ = unit_cube(2000, 2, 2);
};

TEST_F(AutoFit, InterpolatesRepeatedRows) {
  for (const Index distinct : {15, 70}) {
    const MatrixXd x = unit_cube(distinct, 2, 3).replicate(600 / distinct, 1);
    const VectorXd y = (3 * x.col(0)).array().sin().matrix() + 1e-4 * noise(x.rows(), 4);
    const Model model = run(x, y, Auto{.ridge = 0}).model;
    EXPECT_LT(error(model, test_square_, (3 * test_square_.col(0)).array().sin()), 0.02);
  }
}

TEST_F(AutoFit, ReachesFiveDigitsOnFrankesFunctionAndKeepsThemForNewTargets) {
  const auto [model, summary] = run(square_, franke(square_), Auto{.max_centers = 500});
  EXPECT_LE(model.center_count(), 500);
  EXPECT_LT(error(model, test_square_, franke(test_square_)), 1e-5);
  EXPECT_EQ(summary.ridge, 0);
  EXPECT_EQ(model.parameters().upper[0], HUGE_VAL);

  const auto other = [](const MatrixXd& x) -> VectorXd { return franke(x) + smooth_target(x); };
  const MatrixXd x = unit_cube(3000, 2, 3);
  const Model second = refit(context_, model, view(x), view(other(x))).model;
  EXPECT_EQ(second.parameters().centers, model.parameters().centers);
  EXPECT_EQ(second.parameters().metric, model.parameters().metric);
  EXPECT_LT(error(second, test_square_, other(test_square_)), 1e-5);
}

TEST_F(AutoFit, IsAsAccurateOnEachOfThreeScaledOutputs) {
  const auto outputs = [](const MatrixXd& x) {
    return (MatrixXd(x.rows(), 3) << smooth_target(x), 1e4 * (x.col(0).array() * x.col(1).array()).cos(),
            1e-3 * franke(x))
        .finished();
  };
  const Model model = run(square_, outputs(square_), Auto{.max_centers = 500}).model;
  for (Index k = 0; k < 3; ++k) EXPECT_LT(error(model, test_square_, outputs(test_square_).col(k), k), 1e-5);
}

TEST_F(AutoFit, ReachesThreeDigitsOnTheBoreholeFunction) {
  const MatrixXd x = borehole_inputs(2000, 4);
  const MatrixXd test = borehole_inputs(40'000, 5);  // A few corners would decide the error on fewer.
  std::vector<double> errors;
  for (const unsigned seed : {0, 1, 2})
    errors.push_back(
        error(run(x, borehole(x), Auto{.max_centers = 500, .seed = seed}).model, test, borehole(test)));
  std::ranges::sort(errors);
  EXPECT_LT(errors[1], 1e-3);
}

TEST_F(AutoFit, PureNoiseIsTheMean) {
  for (const Index rows : {1, 3, 10, 50, 300, 1500}) {
    const MatrixXd x = random_matrix(rows, 4, rows);
    const VectorXd y = noise(rows, rows + 1).array() + 7;
    const Model model = run(x, y).model;
    EXPECT_EQ(model.center_count(), 0) << rows;
    EXPECT_NEAR(model.parameters().intercept[0], y.mean(), 1e-14);
    // Copies of a row must not vouch for each other.
    if (rows < 300) continue;
    EXPECT_EQ(run(x.replicate(3, 1), y.replicate(3, 1)).model.center_count(), 0) << rows;
  }
}

// An exact Gaussian process with a scale per feature has median errors of 0.5, 0.096 and 0.038 from 10 rows
// on.
TEST_F(AutoFit, IsAboutAsGoodAsAGaussianProcessOnFewRows) {
  for (const auto& [rows, allowed] : {std::pair{3, 1.25}, {10, 0.8}, {50, 0.125}, {300, 0.045}}) {
    std::vector<double> errors;
    for (unsigned seed = 0; seed < 9; ++seed) {
      const MatrixXd x = random_matrix(rows, 2, 100 + seed);
      errors.push_back(smooth_error(run(x, smooth_target(x) + noise(rows, seed) / 10).model));
    }
    std::ranges::sort(errors);
    EXPECT_LT(errors[4], allowed) << rows;
    EXPECT_LT(errors.back(), 2 * allowed) << rows;
  }
}

TEST_F(AutoFit, FindsATrendUnderNineTimesAsMuchNoise) {
  const MatrixXd test = random_matrix(500, 3, 98);
  for (const Index rows : {500, 1000}) {
    for (unsigned seed = 0; seed < 3; ++seed) {
      const MatrixXd x = random_matrix(rows, 3, 40 + seed);
      const VectorXd y = std::sqrt(3.0) * x.col(0) + 3 * noise(rows, 50 + seed);
      EXPECT_LT(error(run(x, y).model, test, std::sqrt(3.0) * test.col(0)), 0.5) << rows << " " << seed;
    }
  }
}

TEST_F(AutoFit, EachOutputHasItsOwnRidge) {
  for (const Index rows : {300, 1000}) {
    const MatrixXd x = random_matrix(rows, 2, 43);
    const auto beside = [&](const MatrixXd& others) {
      return run(x, (MatrixXd(rows, 1 + others.cols()) << smooth_target(x), others).finished()).model;
    };
    const Model model = beside(x.col(1) + noise(rows, 44) / 3);
    const MatrixXd test = random_matrix(500, 2, 98);
    EXPECT_LT(smooth_error(model), 0.02) << rows;
    EXPECT_LT(error(model, test, test.col(1), 1), 0.15) << rows;
    EXPECT_LT(smooth_error(beside(random_matrix(rows, 30, 45))), 0.5) << rows;
    EXPECT_LT(smooth_error(beside(x.col(0).array().sin().square() + x.col(0).array().cos().square())), 1e-4);
  }
}

TEST_F(AutoFit, KeepsARareCategoryAndSeesPastSentinels) {
  MatrixXd x = random_matrix(5000, 3, 46);
  x.col(1).setZero();
  x.col(1).head(10).setOnes();
  const VectorXd y = smooth_target(x) + 20 * x.col(1) + noise(5000, 47) / 20;
  const Model model = run(x, y, Auto{.max_centers = 100}).model;
  EXPECT_LT(rms(predict(context_, model, x.topRows(10)) - y.head(10)), 0.5);

  x = random_matrix(300, 3, 48);
  const VectorXd clean = smooth_target(x) + noise(300, 49) / 20;
  x.col(0).head(12).setConstant(-9999);
  EXPECT_LT(smooth_error(run(x, clean).model), 0.1);
}

TEST_F(AutoFit, CopiesOfFewScatteredRowsAddNothing) {
  const MatrixXd x = random_matrix(90, 3, 53);
  const VectorXd y = smooth_target(x) + noise(90, 54) / 20;
  EXPECT_LT(smooth_error(run(x.replicate(5, 1), y.replicate(5, 1)).model),
            1.25 * smooth_error(run(x, y).model));
}

TEST_F(AutoFit, PassesThroughNoisyRowsWithoutSwinging) {
  for (const Index rows : {80, 700}) {
    const MatrixXd x = random_matrix(rows, 3, 55);
    const VectorXd y = smooth_target(x) + noise(rows, 56) / 50;
    const auto [bounded, summary] = run(x, y, Auto{.max_error = 0.01});
    EXPECT_EQ(summary.stop_reason, StopReason::max_error);
    EXPECT_NEAR(summary.train_max_error, (predict(context_, bounded, x) - y).cwiseAbs().maxCoeff(), 1e-8);
    const Model exact = run(x, y, Auto{.ridge = 0}).model;
    EXPECT_LT(error(exact, x, y), 3e-6);
    EXPECT_LT(std::max(smooth_error(bounded), smooth_error(exact)), 0.1) << rows;
  }
}

TEST_F(AutoFit, ConstantsAndCategories) {
  const MatrixXd levels = (unit_cube(600, 1, 8) * 5).array().floor();
  const VectorXd y = (levels.array() * 40).sin();
  EXPECT_LT(error(run(levels, y).model, levels, y), 1e-4);
  EXPECT_LT(error(run(levels, y + noise(600, 9) / 10).model, levels, y), 0.03);
  EXPECT_EQ(run(MatrixXd::Ones(600, 2), y).model.center_count(), 0);
  EXPECT_EQ(predict(context_, run(levels, VectorXd::Constant(600, 0.1)).model, levels),
            VectorXd::Constant(600, 0.1));
}

TEST_F(AutoFit, UnitsAndOneWildValueCostAlmostNothing) {
  for (const Index rows : {200, 1200}) {
    const MatrixXd x = random_matrix(rows, 3, 10);
    const VectorXd y = smooth_target(x) + noise(rows, 11) / 20;
    const double plain = smooth_error(run(x, y).model);
    EXPECT_LT(plain, 0.03);

    const Eigen::DiagonalMatrix<double, 3> units(1e-6, 1, 1e6);
    const MatrixXd test = random_matrix(1000, 3, 99);
    EXPECT_NEAR(error(run(x * units, y.array() + 1e6).model, test * units, smooth_target(test).array() + 1e6),
                plain, plain / 10);
    for (const double value : {50.0, 1e200}) {
      MatrixXd wild = x;
      wild(17, 0) = value;
      EXPECT_LT(smooth_error(run(wild, y).model), 1.25 * plain) << rows << " " << value;
    }
  }
}

TEST_F(AutoFit, FindsFiveFeaturesAmongFiveHundred) {
  const std::vector<Index> relevant{3, 77, 150, 320, 499};
  const auto target = [&](const MatrixXd& rows) -> VectorXd {
    const auto x = [&](Index k) { return rows.col(relevant[k]).array(); };
    return (2 * x(0)).sin() + 1.5 * x(1) * x(2) + x(3).square() + x(4) / 2;
  };
  const MatrixXd x = random_matrix(2000, 500, 12);
  const MatrixXd test = random_matrix(500, 500, 13);
  const Model model = run(x, target(x) + noise(2000, 14) / 10).model;
  EXPECT_LT(error(model, test, target(test)), 0.04);

  VectorXd sensitivity = VectorXd::Zero(500);
  std::vector<double> derivative(500);
  for (const VectorXd row : test.topRows(50).transpose().colwise()) {
    model.jacobian({row.data(), 500}, derivative);
    sensitivity += to_vector(derivative).cwiseAbs() / 50;
  }
  EXPECT_GT(sensitivity(relevant).minCoeff(), 0.4);
  sensitivity(relevant).setZero();
  EXPECT_LT(sensitivity.maxCoeff(), 0.02);
}

TEST_F(AutoFit, LearnsADirectionAndAFamily) {
  const MatrixXd x = random_matrix(3000, 6, 15);
  const MatrixXd test = random_matrix(1000, 6, 16);
  const auto wave = [](const MatrixXd& rows) -> VectorXd { return (2 * rows.rowwise().sum().array()).sin(); };
  const VectorXd y = wave(x) + noise(3000, 17) / 10;
  const double learned = error(run(x, y, Auto{.max_centers = 64}).model, test, wave(test));
  EXPECT_LT(learned, 0.05);
  EXPECT_GT(error(run(x, y, Forward{.max_centers = 64}).model, test, wave(test)), 10 * learned);

  const MatrixXd line = random_matrix(300, 1, 18);
  EXPECT_NE(run(line, (5 * line.array()).sin().abs()).model.parameters().kernel.family,
            KernelFamily::gaussian);
  EXPECT_EQ(run(line, (5 * line.array()).sin()).model.parameters().kernel.family, KernelFamily::gaussian);
}

TEST_F(AutoFit, TruncatesOnlyWhereThatHelps) {
  const MatrixXd x = random_matrix(1500, 2, 19);
  const VectorXd step = (x.rowwise().squaredNorm().array() < 0.5).cast<double>();
  const ModelParameters model =
      run(x, step, Auto{.kernel = gaussian(), .max_centers = 40}).model.parameters();
  EXPECT_EQ(std::pair(model.lower[0], model.upper[0]), std::pair(0.0, 1.0));
  EXPECT_EQ(run(x, step, Auto{.max_centers = 40, .clip = false}).model.parameters().upper[0], HUGE_VAL);
}

TEST_F(AutoFit, GivenSettingsAreKept) {
  const MatrixXd x = random_matrix(700, 2, 20);
  const VectorXd y = smooth_target(x) + noise(700, 21) / 10;
  for (const Kernel& kernel : {wendland(), inverse_multiquadric(), matern12(), multiscale(), polynomial(6)}) {
    const Model model = run(x, y, Auto{.kernel = kernel, .max_centers = 60}).model;
    EXPECT_EQ(model.parameters().kernel.family, kernel.family);
    EXPECT_LT(smooth_error(model), 0.1) << name(kernel.family);
  }

  const auto [model, summary] =
      run(x, y, Auto{.kernel = matern52().with_length_scales({0.5, 2}), .ridge = 0.01});
  EXPECT_THAT(model.parameters().scale, testing::ElementsAre(2, 0.5));
  EXPECT_THAT(model.parameters().metric, testing::IsEmpty());
  EXPECT_EQ(model.parameters().kernel, matern52(0.5));
  EXPECT_EQ(summary.ridge, 0.01);

  const double chosen = run(x, y, Auto{.max_centers = 30}).model.parameters().kernel.gamma.value_or(0);
  EXPECT_EQ(run(x, y, Auto{.relative_gamma = 3, .max_centers = 30}).model.parameters().kernel.gamma,
            3 * chosen);
  EXPECT_EQ(run(x, y, Forward{.max_centers = 700}).summary.stop_reason, StopReason::exhausted);
  EXPECT_EQ(run(x, y, Auto{.atoms_per_step = 3, .max_iterations = 4}).model.center_count(), 12);
}

TEST_F(AutoFit, TheCallersValidationRowsDecideAndAreNotFitted) {
  const MatrixXd x = random_matrix(700, 2, 22);
  const MatrixXd others = random_matrix(100, 2, 23);
  const auto with = [&](const VectorXd& targets) {
    return run(x, smooth_target(x),
               Auto{.max_centers = 50, .validation = ValidationSet{view(others), view(targets)}});
  };
  const auto [model, summary] = with(smooth_target(others));
  EXPECT_LT(smooth_error(model), 1e-2);
  EXPECT_EQ(summary.held_out_rows, 0);
  EXPECT_EQ(with(-smooth_target(others)).model.center_count(), 0);
}

TEST_F(AutoFit, StopsOnTheLargestErrorOfAllRows) {
  Index fewer = 0;
  for (const double goal : {1e-2, 1e-4, 1e-6}) {
    const auto [model, summary] = run(square_, franke(square_), Auto{.max_error = goal});
    EXPECT_EQ(summary.stop_reason, StopReason::max_error);
    EXPECT_LE((predict(context_, model, square_) - franke(square_)).cwiseAbs().maxCoeff(), goal);
    EXPECT_GT(model.center_count(), 1.2 * std::exchange(fewer, model.center_count()));
  }
  EXPECT_EQ(run(square_, franke(square_), Forward{.max_centers = 20, .max_error = 1e-3}).summary.stop_reason,
            StopReason::center_limit);

  const MatrixXd x = random_matrix(40, 2, 24);
  const VectorXd y = smooth_target(x) + noise(40, 25) / 10;
  const auto [model, summary] = run(x, y, Auto{.tolerance = 1e-3});
  EXPECT_EQ(summary.stop_reason, StopReason::tolerance);
  EXPECT_LE(error(model, x, y), 1e-3);
}

TEST_F(AutoFit, RowsBeyondTheBudgetStreamThroughIt) {
  const MatrixXd x = random_matrix(150'000, 3, 26);
  const VectorXd y = smooth_target(x) + noise(150'000, 27) / 4;
  const VectorXd weights = unit_cube(150'000, 1, 28).array().round();
  Context tight({.memory_budget = 2 << 20});  // The rows take 4.8 MB.
  const auto [model, summary] = fit(tight, view(x), view(y), Auto{.weights = view(weights)});
  // With n coefficients and m rows the noise leaves about sqrt(n / m) / 3: 0.01 here, and 0.05 or more on the
  // thousand rows that fit the budget.
  EXPECT_LT(smooth_error(model), 0.025);
  EXPECT_LT(summary.max_centers, 2048);

  const RefitOptions options{.ridge = 1, .weights = view(weights)};
  EXPECT_TRUE(near(predict(context_, refit(tight, model, view(x), view(y), options).model, x.topRows(50)),
                   predict(context_, refit(context_, model, view(x), view(y), options).model, x.topRows(50)),
                   1e-6));

  Context small({.memory_budget = 4 << 20});
  Rpsgla sampled{.atoms_per_step = 8, .max_iterations = 8, .candidates = 64};
  EXPECT_THAT([&] { fit(small, view(x), view(y), sampled); }, throws<MemoryError>("needs"));
  sampled.refit = true;
  sampled.ridge = 1;
  const Model paper = fit(small, view(x), view(y), sampled).model;
  EXPECT_GT(paper.center_count(), 0);
  EXPECT_TRUE(near(
      predict(context_, paper, x.topRows(50)),
      predict(context_, refit(context_, paper, view(x), view(y), {.ridge = 1}).model, x.topRows(50)), 1e-6));

  const auto [bounded, stop] = fit(tight, view(x), view(smooth_target(x)), Auto{.max_error = 0.02});
  EXPECT_EQ(stop.stop_reason, StopReason::max_error);
  EXPECT_LE((predict(context_, bounded, x) - smooth_target(x)).cwiseAbs().maxCoeff(), 0.02);
}

TEST_F(AutoFit, ARefitImprovesOnThePapersCoefficients) {
  const MatrixXd x = random_matrix(800, 3, 29);
  Rpsgla options{.kernel = gaussian(1), .atoms_per_step = 4, .max_iterations = 15};
  const auto [plain, plain_summary] = run(x, smooth_target(x), options);
  options.refit = true;
  const auto [model, summary] = run(x, smooth_target(x), options);
  EXPECT_EQ(summary.center_indices, plain_summary.center_indices);
  EXPECT_LT(smooth_error(model), smooth_error(plain) / 2);
  EXPECT_NEAR(summary.train_rmse, rms(predict(context_, model, x) - smooth_target(x)), 1e-10);
}

TEST_F(AutoFit, CancellingAtAnyTimeReturnsAModelThatIsAsReported) {
  const MatrixXd x = random_matrix(600, 2, 30);
  for (const VectorXd& y : {smooth_target(x), VectorXd(smooth_target(x) + noise(600, 31) / 10)}) {
    for (int allowed = 1;; allowed += 1 + allowed / 4) {
      int calls = 0;
      const auto [model, summary] =
          run(x, y, Auto{.progress = [&](const Progress&) { return ++calls < allowed; }});
      EXPECT_NEAR(summary.train_rmse, rms(predict(context_, model, x) - y), 1e-7);
      if (calls < allowed) break;
      EXPECT_EQ(calls, allowed);
      EXPECT_EQ(summary.stop_reason, StopReason::cancelled);
      EXPECT_LT(summary.train_rmse, 0.5) << allowed;
    }
  }
  const auto fail = [calls = 0](const Progress&) mutable {
    return ++calls < 30 ? true : throw Error("from the callback");
  };
  EXPECT_THAT([&] { run(x, smooth_target(x), Auto{.progress = fail}); }, throws<Error>("from the callback"));
}

TEST_F(AutoFit, TheSeedDecidesTheBits) {
  const MatrixXd x = random_matrix(600, 2, 32);
  const VectorXd y = smooth_target(x) + noise(600, 33) / 10;
  EXPECT_EQ(run(x, y).model.parameters(), run(x, y).model.parameters());
  EXPECT_NE(run(x, y).model.parameters(), run(x, y, Auto{.seed = 1}).model.parameters());
}

TEST_F(AutoFit, RefusesWhatItCannotUse) {
  const MatrixXd x = random_matrix(30, 2, 34);
  VectorXd weights = VectorXd::Zero(30);
  const auto fitting = [&](const FitOptions& options) { return [&, options] { run(x, x.col(0), options); }; };
  EXPECT_THAT(fitting(Auto{.weights = view(weights)}), throws<DataError>("all weights are zero"));
  weights[4] = -1;
  EXPECT_THAT(fitting(Osgla{.weights = view(weights)}), throws<DataError>("weight of row 4"));
  EXPECT_THAT(fitting(Auto{.weights = view(weights.head(5))}), throws<DataError>("weights has 5 rows"));
  EXPECT_THAT(fitting(Auto{.candidates = 64}), throws<SettingError>("auto does not use candidates"));
  EXPECT_THAT(fitting(Forward{.ridge = -1}), throws<SettingError>("ridge must be"));
  EXPECT_THAT(fitting(Rpsgla{.ridge = 1}), throws<SettingError>("only for a refit"));
  EXPECT_THAT(fitting(Forward{.kernel = cosine(1)}), throws<SettingError>("positive definite"));
  EXPECT_THAT(fitting(Auto{.kernel = gaussian(1).with_length_scales({1})}), throws<SettingError>("not both"));
  EXPECT_THAT(fitting(Auto{.kernel = gaussian().with_length_scales({1, 2, 3})}),
              throws<SettingError>("3 length scales for 2"));
  EXPECT_THAT([&] { refit(context_, run(x, x.col(0)).model, view(x.col(0)), view(x.col(0))); },
              throws<DataError>("x has 1 columns"));
}

}  // namespace
}  // namespace greedy::test
