// Replaces a costly function by a small model, and finds its minimum with the model's Jacobian.
#include <array>
#include <cmath>
#include <cstdio>
#include <greedy/greedy.hpp>
#include <vector>

namespace {

/// Least at (0.3, -0.2).
double simulate(double a, double b) { return std::cosh(a - 0.3) - std::cos(b + 0.2); }

}  // namespace

int main() try {
  std::vector<double> x;
  std::vector<double> y;
  for (int i = 0; i < 400; ++i) {
    const double a = std::sin(i);
    const double b = std::cos(1.7 * i);
    x.insert(x.end(), {a, b});
    y.push_back(simulate(a, b));
  }

  greedy::Context context;
  const auto [model, summary] = greedy::fit(context, greedy::row_major(x.data(), std::ssize(y), 2), y,
                                            greedy::Auto{.max_error = 1e-5, .clip = false});
  greedy::save(model, "surrogate.safetensors");

  std::array point{0.0, 0.0};
  std::array<double, 2> gradient{};
  for (int step = 0; step < 50; ++step) {
    model.jacobian(point, gradient);
    point = {point[0] - 0.5 * gradient[0], point[1] - 0.5 * gradient[1]};
  }
  std::printf("%zu centers: the least value, %.1e, is at (%.3f, %.3f)\n", summary.center_indices.size(),
              model.predict_one(point), point[0], point[1]);
} catch (const greedy::Error& error) {
  std::puts(error.what());
  return 1;
}
