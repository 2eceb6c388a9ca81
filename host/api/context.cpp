#include "greedy/context.hpp"

#include "api/backends.hpp"
#include "greedy/error.hpp"

namespace greedy {

Context::Context(const ContextOptions& options) : backends_(std::make_unique<Backends>(options)) {}
Context::Context(Context&&) noexcept = default;
Context& Context::operator=(Context&&) noexcept = default;
Context::~Context() = default;

std::vector<DeviceStatus> devices() {
  Backends backends({});
  std::vector<DeviceStatus> statuses;
  for (const Device device : {Device::cuda, Device::cpu, Device::reference}) {
    try {
      statuses.push_back({device, true, backends.get(device).traits().description});
    } catch (const Error& error) {
      statuses.push_back({device, false, error.what()});
    }
  }
  return statuses;
}

const char* version() { return GREEDY_VERSION; }

}  // namespace greedy
