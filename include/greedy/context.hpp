#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "greedy/export.hpp"
#include "greedy/view.hpp"

namespace greedy {

enum class Device {
  automatic,  ///< The GPU if the data is there, or if there is one and the job is large; else the CPU.
  cuda,       ///< The CUDA device that is current on the calling thread.
  cpu,        ///< The vectorized, multithreaded CPU backend.
  reference,  ///< Serial and in double precision: slow, for checking the others.
};

struct ContextOptions {
  Device device = Device::automatic;
  /// CPU threads. Default: OpenMP's, which is one per core unless OMP_NUM_THREADS is set.
  std::optional<int> threads{};
  /// Bytes that a call may allocate on its device. Default: half of the RAM, or 80% of free GPU memory.
  std::optional<Index> memory_budget{};
  /// The `cudaStream_t` on which all GPU work is queued, behind whatever the caller queued there.
  /// Default: the legacy default stream. Every call waits for its own work before it returns.
  void* stream = nullptr;
  /// Called on the calling thread between the pieces of a long call. To abandon the call, throw: the
  /// exception passes through, and a learner or sketch keeps the rows that it has taken in so far.
  std::function<void()> check_interrupt{};
};

class Backends;

/// Where and with what resources calls run. Keep one and reuse it: it holds library handles and
/// workspaces. A context serves one thread at a time.
class GREEDY_API Context {
 public:
  /// Throws `DeviceError` if the options ask for `Device::cuda` and there is none.
  explicit Context(const ContextOptions& options = {});
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;
  ~Context();

  /// For the library's own use.
  [[nodiscard]] Backends& backends() { return *backends_; }

 private:
  std::unique_ptr<Backends> backends_;
};

struct DeviceStatus {
  Device device;
  bool available;
  std::string description;  ///< The hardware and libraries in use, or why it is not available.
};

/// The state of the CUDA, CPU and reference backends on this machine.
GREEDY_API std::vector<DeviceStatus> devices();

GREEDY_API const char* name(Device device);
GREEDY_API const char* version();

}  // namespace greedy
