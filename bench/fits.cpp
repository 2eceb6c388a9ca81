// Whole fits, predictions and sparse codes through the public API. Fits start from host memory.
#include <fmt/format.h>

#include <cmath>

#include "bench/harness.hpp"
#include "greedy/fit.hpp"
#include "greedy/sparse.hpp"

namespace greedy::bench {
namespace {

struct Data {
  std::vector<double> points;
  std::vector<double> y;

  Data(Run& run, Index rows) : points(download_rows(run.backend, run.random(rows, kFeatures))), y(rows) {
    for (Index i = 0; i < rows; ++i) {
      const double* row = &points[i * kFeatures];
      y[i] = std::sin(row[0] + row[1]) * row[2] + std::cos(2 * row[3]) + row[4] * row[5] / 2;
    }
  }

  [[nodiscard]] View x() const { return row_major(points.data(), std::ssize(y), kFeatures); }
};

void time_fit(Run& run, Index rows, const FitOptions& options) {
  const Data data(run, rows);
  fit(run.context, data.x().row_range(0, 100), View(data.y).row_range(0, 100),
      options);  // Creates the handles.
  Summary summary;
  run.time([&] { summary = fit(run.context, data.x(), data.y, options).summary; }, /*warm_up=*/false);
  run.state.counters["train_rmse"] = summary.train_rmse;
  run.state.counters["double_sweeps"] = static_cast<double>(summary.double_sweeps);
  run.state.SetLabel(name(summary.storage));
}

void time_predict(Run& run, Index rows) {
  const Data training(run, 1000);
  const Osgla options{.kernel = gaussian(0.13), .max_iterations = 8};
  const Model model = fit(run.context, training.x(), training.y, options).model;
  const Data queries(run, rows);
  std::vector<double> out(rows);
  run.time([&] { model.predict(run.context, queries.x(), out); });
  run.rate("rows", static_cast<double>(rows));
}

void time_one_point(Run& run, bool jacobian) {
  const Data data(run, 1024);
  const Model model =
      fit(run.context, data.x(), data.y, Forward{.kernel = gaussian(0.13), .ridge = 0.1, .max_centers = 256})
          .model;
  std::vector<double> out(jacobian ? kFeatures : 1);
  run.time([&] {
    for (std::size_t first = 0; first < data.points.size(); first += kFeatures) {
      const std::span point(&data.points[first], kFeatures);
      jacobian ? model.jacobian(point, out) : model.predict_one(point, out);
    }
  });
  run.rate("rows", static_cast<double>(data.y.size()));
}

void time_sparse_code(Run& run, Index signals) {
  const Buffer<double> dictionary = run.random(256, 1024);
  const Buffer<double> y = run.random(256, signals);
  run.time([&] {
    sparse_code(run.context, view_of(run.backend, dictionary), view_of(run.backend, y), {.max_atoms = 32});
  });
  run.rate("signals", static_cast<double>(signals));
}

}  // namespace

void add_fits(Device device) {
  const auto add_fit = [&](const char* label, Index rows, const FitOptions& options) {
    add(device, fmt::format("fit/{}/m:{}", label, rows), [=](Run& run) { time_fit(run, rows, options); });
  };
  const Rpsgla exact{.kernel = gaussian(0.13), .max_iterations = 100};
  for (const Index rows : sizes_for(device, {1000}, {1000, 16'384}, {1000, 16'384, 100'000, 1'000'000})) {
    add_fit("rpsgla", rows, exact);
  }
  for (const Index rows : sizes_for(device, {1000}, {1000, 16'384}, {16'384, 100'000})) {
    add_fit("rpgla", rows, exact.as<Method::rpgla>());
    add_fit("osgla", rows, Osgla{.kernel = exact.kernel, .max_iterations = 16});
    add_fit("untuned", rows, Rpsgla{});
  }
  for (const Index rows : sizes_for(device, {4000}, {1000, 1'000'000}, {1'000'000, 10'000'000})) {
    add_fit("sampled", rows, Rpsgla{.kernel = exact.kernel, .max_iterations = 30, .candidates = 256});
    add(device, fmt::format("predict/centers:256/m:{}", rows), [=](Run& run) { time_predict(run, rows); });
  }
  for (const Index rows : sizes_for(device, {300}, {300, 16'384}, {300, 16'384, 1'000'000, 10'000'000})) {
    add_fit("auto", rows, Auto{});
  }
  for (const Index signals : sizes_for(device, {100}, {1, 2000}, {1, 5000, 100'000})) {
    add(device, fmt::format("oga/256x1024/signals:{}", signals),
        [=](Run& run) { time_sparse_code(run, signals); });
  }
  if (device != Device::cpu) return;
  add(device, "predict_one/centers:256", [](Run& run) { time_one_point(run, false); });
  add(device, "jacobian/centers:256", [](Run& run) { time_one_point(run, true); });
}

}  // namespace greedy::bench
