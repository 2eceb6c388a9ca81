#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

#include "api/backends.hpp"
#include "backend/transfer.hpp"

namespace greedy::bench {

/// Of the data that fits and streams are timed on.
constexpr Index kFeatures = 8;

/// One benchmark's run on one device.
class Run {
 public:
  Run(benchmark::State& timing, Device device)
      : state(timing), context({.device = device}), backend(context.backends().get(device)) {}

  /// Standard normal entries in the backend's memory. Large matrices repeat their columns.
  template <class T = double>
  Buffer<T> random(Index rows, Index columns = 1);

  /// Times `body` until its work has finished, after one untimed call if `warm_up`.
  void time(const std::function<void()>& body, bool warm_up = true);

  /// Reports `amount` per call as a rate.
  void rate(const char* name, double amount);

  benchmark::State& state;
  Context context;
  Backend& backend;

 private:
  unsigned seed_ = 0;
};

/// Registers "<device>/<name>".
void add(Device device, const std::string& name, const std::function<void(Run&)>& body);

/// The sizes that suit a device.
std::vector<Index> sizes_for(Device device, std::vector<Index> reference, std::vector<Index> cpu,
                             std::vector<Index> cuda);

void add_primitives(Device device);
void add_fits(Device device);
void add_streams(Device device);

}  // namespace greedy::bench
