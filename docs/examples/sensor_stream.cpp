// Learns a drifting sensor row by row. Run it again, and it goes on from its last checkpoint.
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <greedy/greedy.hpp>

namespace {

struct Reading {
  std::array<double, 2> conditions;
  double value;
};

Reading read_sensor(double time) {
  const double temperature = 20 + 5 * std::sin(0.37 * time);
  const double humidity = 0.5 + 0.3 * std::cos(0.83 * time);
  return {{temperature, humidity}, humidity * std::sqrt(temperature) + 1e-4 * time};
}

}  // namespace

int main() try {
  const std::filesystem::path checkpoint = "sensor.safetensors";
  greedy::Context context;
  greedy::OnlineRegressor learner = exists(checkpoint)
                                        ? greedy::resume(context, checkpoint)
                                        : greedy::OnlineRegressor(context, 2, greedy::Ftl{.budget = 50});

  constexpr int kRowsPerCheckpoint = 1000;
  for (int round = 0; round < 3; ++round) {
    double squares = 0;
    for (int i = 0; i < kRowsPerCheckpoint; ++i) {
      const Reading reading = read_sensor(static_cast<double>(learner.rows_seen()));
      const double predicted = learner.learn_one(reading.conditions, reading.value);
      squares += std::pow(predicted - reading.value, 2);
    }
    greedy::save(learner, checkpoint);
    std::printf("%td rows: RMSE %.4f\n", learner.rows_seen(), std::sqrt(squares / kRowsPerCheckpoint));
  }
} catch (const greedy::Error& error) {
  std::puts(error.what());
  return 1;
}
