#include <cmath>
#include <cstdio>
#include <greedy/greedy.hpp>
#include <vector>

int main() try {
  constexpr greedy::Index kRows = 400;
  std::vector<double> x;
  std::vector<double> y;
  for (int i = 0; i < kRows; ++i) {
    x.insert(x.end(), {std::sin(i), std::cos(1.7 * i)});
    y.push_back(std::sin(i) * std::cos(1.7 * i));
  }

  greedy::Context context;
  const auto [model, summary] =
      greedy::fit(context, greedy::row_major(x.data(), kRows, 2), y,
                  greedy::Rpsgla{.kernel = greedy::gaussian(1.0), .max_iterations = 100});
  greedy::save(model, "model.safetensors");

  const std::vector<double> query{0.5, -0.4};
  const double value =
      greedy::load("model.safetensors").predict(context, greedy::row_major(query.data(), 1, 2))[0];
  std::printf("f(0.5, -0.4) = %.4f, on the %s\n", value, greedy::name(summary.device));
  return std::abs(value - 0.5 * -0.4) < 0.01 ? 0 : 1;
} catch (const greedy::Error& error) {
  std::puts(error.what());
  return 1;
}
