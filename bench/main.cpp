// Google Benchmark's command line, over every backend that this machine has.
#include <algorithm>
#include <random>

#include "bench/harness.hpp"
#include "greedy/error.hpp"

namespace greedy::bench {

template <class T>
Buffer<T> Run::random(Index rows, Index columns) {
  const Index distinct = std::clamp<Index>((Index{1} << 23) / rows, 1, columns);
  std::mt19937 generator(++seed_);
  std::normal_distribution<float> normal;
  std::vector<float> values(rows * distinct);
  for (float& value : values) value = normal(generator);

  Buffer<T> matrix(backend, rows, columns);
  copy(backend, column_major(values.data(), rows, distinct),
       view_of(backend, matrix.column_range(0, distinct)));
  for (Index first = distinct; first < columns; first += distinct) {
    const Index count = std::min(distinct, columns - first);
    copy(backend, matrix.column_range(0, count), matrix.column_range(first, count));
  }
  return matrix;
}

template Buffer<float> Run::random(Index, Index);
template Buffer<double> Run::random(Index, Index);

void Run::time(const std::function<void()>& body, bool warm_up) {
  if (warm_up) body();
  backend.synchronize();
  while (state.KeepRunning()) {
    body();
    backend.synchronize();
  }
}

void Run::rate(const char* name, double amount) {
  state.counters[name] = {amount, benchmark::Counter::kIsIterationInvariantRate};
}

void add(Device device, const std::string& name, const std::function<void(Run&)>& body) {
  const auto guarded = [device, body](benchmark::State& state) {
    try {
      Run run(state, device);
      body(run);
    } catch (const MemoryError& error) {
      state.SkipWithError(error.what());
    }
  };
  benchmark::RegisterBenchmark((greedy::name(device) + ("/" + name)).c_str(), guarded)
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

std::vector<Index> sizes_for(Device device, std::vector<Index> reference, std::vector<Index> cpu,
                             std::vector<Index> cuda) {
  return std::move(device == Device::cuda ? cuda : device == Device::cpu ? cpu : reference);
}

}  // namespace greedy::bench

int main(int count, char** arguments) {
  benchmark::Initialize(&count, arguments);
  if (benchmark::ReportUnrecognizedArguments(count, arguments)) return 2;
  for (const greedy::DeviceStatus& status : greedy::devices()) {
    benchmark::AddCustomContext(greedy::name(status.device), status.description);
    if (!status.available) continue;
    greedy::bench::add_primitives(status.device);
    greedy::bench::add_fits(status.device);
    greedy::bench::add_streams(status.device);
  }
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
