#include "api/backends.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "api/cuda_loader.hpp"
#include "cpu/cpu_backend.hpp"
#include "greedy/error.hpp"
#include "reference/reference_backend.hpp"

namespace greedy {
namespace {

// Loading and initializing the CUDA libraries takes a good part of a second, so the first job to use them
// must be one that keeps a CPU busy for about as long. Later ones only have to repay their transfers.
constexpr double kOperationsToStartGpu = 1e11;
constexpr double kOperationsToUseGpu = 2e9;

/// CUDA works only in the process that started it.
void check_not_forked() {
  static std::atomic<pid_t> owner = 0;
  if (pid_t known = 0; owner.compare_exchange_strong(known, getpid()) || known == getpid()) return;
  throw DeviceError("no usable GPU: this process was forked after CUDA had started; spawn it instead");
}

std::unique_ptr<Backend> create(Device device, const ContextOptions& options) {
  if (device == Device::cuda) return load_cuda_module().create_backend(options);
  return device == Device::reference ? create_reference_backend(options) : create_cpu_backend(options);
}

}  // namespace

double count_operations(Index rows, Index columns, Index features) {
  return static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(features + 8);
}

bool any_on_device(std::initializer_list<View> views) {
  return std::ranges::any_of(views, [](const View& view) { return view.memory == Memory::device; });
}

Backends::Backends(const ContextOptions& options) : options_(options) {
  constexpr int kMostThreads = 1024;
  if (options.threads && (*options.threads < 1 || *options.threads > kMostThreads)) {
    throw SettingError(fmt::format("threads must be from 1 to {}, not {}", kMostThreads, *options.threads));
  }
  if (options.memory_budget && *options.memory_budget < 1) {
    throw SettingError(fmt::format("memory_budget must be positive, not {}", *options.memory_budget));
  }
  if (options.device == Device::cuda) get(Device::cuda);
}

Backend& Backends::get(Device device) {
  if (device == Device::cuda) check_not_forked();
  if (!created_.contains(device)) {
    created_.emplace(device, create(device, options_))
        .first->second->set_interrupt_check(options_.check_interrupt);
  }
  return *created_.at(device);
}

bool Backends::has_gpu() {
  // Asking the CUDA backend would first load hundreds of megabytes of libraries.
  if (no_gpu_reason_.empty() && !created_.contains(Device::cuda) &&
      dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) {
    no_gpu_reason_ = "there is no NVIDIA driver";
  }
  if (!no_gpu_reason_.empty()) return false;
  try {
    get(Device::cuda);
    return true;
  } catch (const Error& error) {
    no_gpu_reason_ = error.what();
    return false;
  }
}

Backend& Backends::place_stream(double operations_per_row) {
  // Rounds follow one another, and each takes a GPU microseconds. A CPU does this much in that time.
  constexpr double kLeastPerRow = 1e6;
  return place({operations_per_row < kLeastPerRow ? 0 : HUGE_VAL, false}).backend;
}

Placement Backends::place(const Job& job) {
  if (options_.device != Device::automatic) {
    if (job.data_on_device && options_.device != Device::cuda) {
      throw DataError(
          fmt::format("the data is in GPU memory, but the context's device is {}", name(options_.device)));
    }
    return {get(options_.device), "requested"};
  }
  if (job.data_on_device) return {get(Device::cuda), "the data is on the GPU"};
  if (job.operations < (created_.contains(Device::cuda) ? kOperationsToUseGpu : kOperationsToStartGpu)) {
    return {get(Device::cpu), "the job is too small to gain from a GPU"};
  }
  if (!has_gpu()) return {get(Device::cpu), no_gpu_reason_.c_str()};
  if (job.bytes > static_cast<double>(get(Device::cuda).available_bytes())) {
    return {get(Device::cpu), "the job does not fit in the GPU's memory budget"};
  }
  return {get(Device::cuda), "the job is large"};
}

}  // namespace greedy
