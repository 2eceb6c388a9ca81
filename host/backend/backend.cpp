#include "backend/backend.hpp"

#include <array>
#include <iomanip>
#include <sstream>

#include "greedy/error.hpp"

namespace greedy {

std::string describe_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  std::ostringstream text;
  text << std::fixed << std::setprecision(unit == 0 ? 0 : 1) << bytes << ' ' << kUnits[unit];
  return text.str();
}

void Backend::require_bytes(double bytes, const std::string& purpose) const {
  if (bytes <= static_cast<double>(available_bytes())) return;
  throw MemoryError(purpose + " needs " + describe_bytes(bytes + static_cast<double>(allocated_bytes_)) +
                    ", but the memory budget is " +
                    describe_bytes(static_cast<double>(traits_.memory_budget)));
}

void* Backend::allocate(Index bytes) {
  if (bytes == 0) return nullptr;
  require_bytes(static_cast<double>(bytes), "this job");
  void* memory = allocate_bytes(bytes);
  if (memory == nullptr) {
    throw MemoryError("out of memory: could not allocate " + describe_bytes(static_cast<double>(bytes)) +
                      " more; set a memory budget that the device can meet");
  }
  allocated_bytes_ += bytes;
  return memory;
}

void Backend::release(void* memory, Index bytes) noexcept {
  if (memory == nullptr) return;
  release_bytes(memory, bytes);
  allocated_bytes_ -= bytes;
}

}  // namespace greedy
