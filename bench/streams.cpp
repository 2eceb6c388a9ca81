// Online learners and sketches through the public API, on rows in host memory.
#include <fmt/format.h>

#include <cmath>

#include "bench/harness.hpp"
#include "greedy/greedy.hpp"

namespace greedy::bench {
namespace {

/// After the landmarks are complete, `rows_per_call` at a time.
void time_stream(Run& run, const OnlineOptions& options, Index rows, Index rows_per_call) {
  const std::vector<double> points = download_rows(run.backend, run.random(rows, kFeatures));
  std::vector<double> y(rows);
  for (Index i = 0; i < rows; ++i) y[i] = std::sin(points[i * kFeatures] + points[i * kFeatures + 1]);
  std::vector<double> predictions(rows);
  const View x = row_major(points.data(), rows, kFeatures);
  OnlineRegressor learner(run.context, kFeatures, options);
  run.time([&] {
    for (Index first = 0; first < rows; first += rows_per_call) {
      learner.predict_then_learn(x.row_range(first, rows_per_call), View(y).row_range(first, rows_per_call),
                                 MutableView(predictions).row_range(first, rows_per_call));
    }
  });
  run.rate("rows", static_cast<double>(rows));
}

void time_sketch(Run& run, Index columns, Index sketch_size, Shrink shrink) {
  const Buffer<double> rows = run.random(8 * sketch_size, columns);
  FrequentDirections sketch(run.context, columns, sketch_size, {.shrink = shrink});
  run.time([&] { sketch.update(view_of(run.backend, rows)); });
  run.rate("rows", static_cast<double>(rows.rows()));
}

}  // namespace

void add_streams(Device device) {
  for (const Index budget : sizes_for(device, {30}, {30, 100, 256, 1000}, {256, 1000, 4000})) {
    const Index rows = budget < 1000 ? 2048 : 8192;
    const Ftl base{.kernel = gaussian(0.25), .budget = budget};
    Ftl steady = base;
    steady.drift = 0;
    Ftl sketched = base;
    sketched.sketch_size = budget <= 30 ? 5 : std::max<Index>(16, budget / 32 + 3);
    std::vector<std::pair<const char*, OnlineOptions>> learners{
        {"ftl", steady},
        {"nogd", base.as<OnlineMethod::nogd>()},
        {"sokr", sketched.as<OnlineMethod::sokr>()},
        {"sketched_ftl", sketched.as<OnlineMethod::sketched_ftl>()}};
    if (budget < 1000) {
      learners.insert(learners.end(), {{"ftl_mixed", base}, {"fokr", base.as<OnlineMethod::fokr>()}});
    }
    for (const auto& learner : learners) {
      add(device, fmt::format("stream/{}/b:{}", learner.first, budget),
          [=](Run& run) { time_stream(run, learner.second, rows, rows); });
      if (device != Device::cpu || budget > 256) continue;
      add(device, fmt::format("one_row/{}/b:{}", learner.first, budget),
          [=](Run& run) { time_stream(run, learner.second, rows, 1); });
    }
  }
  for (const Index columns : sizes_for(device, {100}, {1000, 4000}, {1000, 4000})) {
    const Index size = columns / 32 + (columns == 1000 ? 33 : 3);
    for (const Shrink shrink : {Shrink::gram, Shrink::svd}) {
      add(device, fmt::format("sketch/{}/d:{}/c:{}", shrink == Shrink::gram ? "gram" : "svd", columns, size),
          [=](Run& run) { time_sketch(run, columns, size, shrink); });
    }
  }
}

}  // namespace greedy::bench
