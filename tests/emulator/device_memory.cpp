#include "emulator/device_memory.hpp"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "emulator/emulator.hpp"

namespace emulator {
namespace {

constexpr std::size_t kAlignment = 256;
const auto kPage = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));

struct Allocation {
  char* pages;
  std::size_t span;  ///< Without the guard page on either side.
  char* data;
  std::size_t bytes;
  bool poisoned;
};

/// By the address of the first guard page.
std::map<const char*, Allocation> allocations;

std::size_t round_up(std::size_t value, std::size_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

const Allocation* find_around(const void* address) {
  const auto* byte = static_cast<const char*>(address);
  const auto after = allocations.upper_bound(byte);
  if (after == allocations.begin()) return nullptr;
  const Allocation& allocation = std::prev(after)->second;
  return byte < allocation.pages + allocation.span + kPage ? &allocation : nullptr;
}

void* map_pages(std::size_t bytes, bool poisoned) {
  const std::size_t span = round_up(bytes, kPage);
  void* mapping =
      mmap(nullptr, span + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;

  char* pages = static_cast<char*>(mapping) + kPage;
  char* data = pages + span - round_up(bytes, kAlignment);
  if (poisoned) {
    mprotect(pages, span, PROT_READ | PROT_WRITE);
    std::memset(pages, kPoison, span);
    mprotect(pages, span, PROT_NONE);
    ASAN_POISON_MEMORY_REGION(pages, span);
    ASAN_UNPOISON_MEMORY_REGION(data, bytes);
    counters().live_bytes += static_cast<std::int64_t>(bytes);
  }
  allocations[pages - kPage] = {pages, span, data, bytes, poisoned};
  ++counters().allocations;
  return data;
}

}  // namespace

void* allocate_device(std::size_t bytes) {
  return bytes > kDeviceBytes - counters().live_bytes ? nullptr : map_pages(bytes, /*poisoned=*/true);
}

void* allocate_sparse(std::size_t bytes) { return map_pages(bytes, /*poisoned=*/false); }

void release_device(void* memory) {
  const Allocation* found = find_around(memory);
  if (found == nullptr || found->data != memory) fault("freed an address that is not a device allocation");
  const Allocation allocation = *found;
  allocations.erase(allocation.pages - kPage);
  if (allocation.poisoned) {
    counters().live_bytes -= static_cast<std::int64_t>(allocation.bytes);
    ASAN_UNPOISON_MEMORY_REGION(allocation.pages, allocation.span);
  }
  munmap(allocation.pages - kPage, allocation.span + 2 * kPage);
}

void set_device_accessible(bool accessible) {
  for (const auto& [start, allocation] : allocations) {
    mprotect(allocation.pages, allocation.span, accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
  }
}

bool on_device(const void* address, std::size_t bytes) {
  const Allocation* allocation = find_around(address);
  const auto* byte = static_cast<const char*>(address);
  return allocation != nullptr && byte >= allocation->data &&
         byte + bytes <= allocation->data + allocation->bytes;
}

void check_no_host_pointers(std::span<const std::byte> argument) {
  // Sizes, even two 32-bit ones in a word, stay below where Linux puts heaps and stacks. Doubles in this
  // range are subnormal.
  constexpr std::uintptr_t kLowestAddress = std::uintptr_t{1} << 46;
  constexpr std::uintptr_t kHighestAddress = std::uintptr_t{1} << 48;
  for (; argument.size() >= sizeof(void*); argument = argument.subspan(sizeof(void*))) {
    char* address = nullptr;
    std::memcpy(static_cast<void*>(&address), argument.data(), sizeof address);
    const auto word = reinterpret_cast<std::uintptr_t>(address);
    if (word < kLowestAddress || word >= kHighestAddress || find_around(address) != nullptr) continue;
    if (msync(address - word % kPage, kPage, MS_ASYNC) == 0) fault("a host pointer was passed to a kernel");
  }
}

}  // namespace emulator
