#include "backend/host_backend.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace greedy {

Index default_host_budget() {
  auto limit = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0) limit = std::min(limit, space.rlim_cur);
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (rlim_t container = 0; std::ifstream(path) >> container) limit = std::min(limit, container);
  }
  return static_cast<Index>(limit / 2);
}

void HostBackend::upload(const void* host, void* to, Index bytes) {
  if (bytes > 0) std::memcpy(to, host, bytes);
}

void HostBackend::download(const void* from, void* host, Index bytes) { upload(from, host, bytes); }

void* HostBackend::allocate_bytes(Index bytes) {
  // Huge pages spare a large matrix most of its page faults and TLB misses.
  constexpr Index kHugePage = Index{2} << 20;
  const bool large = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? kHugePage : 64, bytes) != 0) return nullptr;
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void HostBackend::release_bytes(void* memory) noexcept { std::free(memory); }

}  // namespace greedy
