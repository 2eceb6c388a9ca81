// The hot operations of the seam, on data that is already in the backend's memory.
#include <fmt/format.h>

#include <numeric>

#include "bench/harness.hpp"
#include "kernel/embedding.hpp"
#include "pursuit/kernel_triangle.hpp"
#include "pursuit/subspace.hpp"

namespace greedy::bench {
namespace {

constexpr Index kAtomsPerStep = 32;

double times(Index a, Index b) { return static_cast<double>(a) * static_cast<double>(b); }

/// Random points under a Gaussian kernel. A narrow one is evaluated by differences.
template <class T>
struct Cloud {
  KernelForm form;
  Buffer<T> points;

  Cloud(Run& run, Index rows, Index features, bool narrow = false) {
    const Buffer<double> x = run.random(rows, features);
    const Kernel kernel = gaussian((narrow ? 20 : 0.5) / static_cast<double>(features));
    const Embedding embedding(run.backend, ScaledKernel::as_given(kernel, features), x, {});
    form = embedding.form();
    points = embedding.embed<T>(x);
  }
};

template <class T>
void product(Run& run, Index rows, Index features, bool symmetric, bool narrow) {
  const Cloud<T> cloud(run, rows + 1, features, narrow);
  const Pairs<T> pairs{cloud.form, cloud.points.head(rows), cloud.points.row_range(symmetric ? 0 : 1, rows)};
  const Buffer<double> v = run.random(rows);
  const Buffer<double> out(run.backend, rows);
  run.time([&] { run.backend.kernel_product(pairs, Entries::plain, v, out); });
  run.rate("pairs", times(rows, rows));
}

template <class T>
void block(Run& run, Index rows, Index columns, Index features) {
  const Cloud<T> cloud(run, rows, features);
  const Buffer<T> out(run.backend, rows, columns);
  run.time([&] { run.backend.kernel_block({cloud.form, cloud.points, cloud.points.head(columns)}, out); });
  run.rate("bytes", times(rows, columns) * sizeof(T));
}

template <class T>
void sweep(Run& run, Index rows) {
  const Buffer<T> matrix = run.random<T>(rows, rows);
  const Buffer<double> v = run.random(rows);
  const Buffer<double> out(run.backend, rows);
  run.time([&] { run.backend.sweep(matrix, v, out); });
  run.rate("bytes", times(rows, rows) * sizeof(T));
}

void triangle(Run& run, Index rows) {
  const Cloud<float> cloud(run, rows, 8);
  KernelTriangle matrix(run.backend, {cloud.form, cloud.points, cloud.points});
  const Buffer<double> v = run.random(rows);
  const Buffer<double> out(run.backend, rows);
  run.time([&] { matrix.multiply(v, out); });
  run.rate("bytes", KernelTriangle::bytes(rows));
}

void top(Run& run, Index size, Index count) {
  const Buffer<double> scores = run.random(size);
  const Buffer<Index> indices(run.backend, count);
  const Buffer<double> values(run.backend, count);
  run.time([&] { run.backend.top(scores, indices, values); });
  run.rate("scores", static_cast<double>(size));
}

/// The Gram matrix, its eigendecomposition and the update of f: a step without its selection.
void projection(Run& run, Index rows) {
  MatrixDictionary dictionary(run.backend, run.random(rows, kAtomsPerStep));
  Subspace span(run.backend, dictionary, kAtomsPerStep, 1, 1e-6);
  const Buffer<double> residual = run.random(rows);
  const Buffer<double> fitted = run.random(rows);
  std::vector<Index> atoms(kAtomsPerStep);
  std::ranges::iota(atoms, 0);
  run.time([&] {
    span.project(residual, atoms);
    span.add_projection(0, fitted);
  });
}

template <class T>
void add_in_precision(Device device, const char* precision) {
  const Index large = sizes_for(device, {1000}, {16'384}, {100'000}).front();
  const auto add_product = [&](Index rows, Index features, bool symmetric, bool narrow) {
    add(device,
        fmt::format("{}product/{}/m:{}/d:{}{}", symmetric ? "symmetric_" : "", precision, rows, features,
                    narrow ? "/narrow" : ""),
        [=](Run& run) { product<T>(run, rows, features, symmetric, narrow); });
  };
  for (const bool symmetric : {false, true}) {
    for (const Index features : {3, 8, 32, 128}) add_product(large, features, symmetric, false);
    add_product(large, 8, symmetric, true);
    if (device != Device::cuda) continue;
    // The tensor cores take over within this range.
    for (const Index features : {48, 63, 64, 96, 512}) add_product(large, features, symmetric, false);
    for (const Index rows : {16'384, 1'000'000}) {
      for (const Index features : {3, 8}) add_product(rows, features, symmetric, false);
    }
  }
  for (const Index rows : sizes_for(device, {1000}, {500, 8192}, {4096, 32'768})) {
    add(device, fmt::format("block/{}/m:{}/d:8", precision, rows),
        [=](Run& run) { block<T>(run, rows, rows, 8); });
    add(device, fmt::format("sweep/{}/m:{}", precision, rows), [=](Run& run) { sweep<T>(run, rows); });
  }
}

}  // namespace

void add_primitives(Device device) {
  add_in_precision<float>(device, "single");
  add_in_precision<double>(device, "double");
  for (const Index rows : sizes_for(device, {1000}, {16'384}, {16'384, 100'000})) {
    add(device, fmt::format("sweep/half/m:{}", rows), [=](Run& run) { triangle(run, rows); });
  }
  for (const Index rows : sizes_for(device, {16'384}, {16'384, 1'000'000}, {16'384, 1'000'000})) {
    for (const Index count : {kAtomsPerStep, 4 * kAtomsPerStep}) {
      add(device, fmt::format("top/n:{}/s:{}", rows, count), [=](Run& run) { top(run, rows, count); });
    }
    add(device, fmt::format("columns/m:{}/s:32/d:8", rows),
        [=](Run& run) { block<double>(run, rows, kAtomsPerStep, 8); });
    add(device, fmt::format("projection/m:{}/s:32", rows), [=](Run& run) { projection(run, rows); });
  }
}

}  // namespace greedy::bench
