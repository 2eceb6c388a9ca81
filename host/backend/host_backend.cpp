#include "backend/host_backend.hpp"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <utility>

namespace greedy {

Index default_host_budget() {
  auto limit = static_cast<rlim_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  if (rlimit space{}; getrlimit(RLIMIT_AS, &space) == 0) limit = std::min(limit, space.rlim_cur);
  for (const char* path : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (rlim_t container = 0; std::ifstream(path) >> container) limit = std::min(limit, container);
  }
  return static_cast<Index>(limit / 2);
}

void map_serially(Index first_row, Index end_row, Index columns, const maps::Copy& copy) {
  const auto is_plain = [](View view) { return view.scalar == Scalar::float64 && view.row_stride == 1; };
  if (end_row - first_row < 16 || !is_plain(copy.from) || !is_plain(copy.to)) {
    return map_serially<maps::Copy>(first_row, end_row, columns, copy);
  }
  for (Index j = 0; j < columns; ++j) {
    std::copy_n(static_cast<const double*>(copy.from.data) + j * copy.from.column_stride + first_row,
                end_row - first_row,
                static_cast<double*>(copy.to.data) + j * copy.to.column_stride + first_row);
  }
}

HostBackend::~HostBackend() {
  for (const Block& block : spare_) std::free(block.memory);
}

void HostBackend::upload(const void* host, void* to, Index bytes) {
  if (bytes > 0) std::memcpy(to, host, bytes);
}

void HostBackend::download(const void* from, void* host, Index bytes) { upload(from, host, bytes); }

void* HostBackend::allocate_bytes(Index bytes) {
  if (const auto spare = std::ranges::find(spare_, bytes, &Block::bytes); spare != spare_.end()) {
    return std::exchange(*spare, {}).memory;
  }
  // Huge pages spare a large matrix most of its page faults and TLB misses.
  constexpr Index kHugePage = Index{2} << 20;
  const bool large = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, large ? kHugePage : 64, bytes) != 0) return nullptr;
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void HostBackend::release_bytes(void* memory, Index bytes) noexcept {
  if (bytes < Index{256} << 10 || bytes > Index{5} << 20) return std::free(memory);
  const auto empty = std::ranges::find(spare_, 0, &Block::bytes);
  Block& slot = empty != spare_.end() ? *empty : spare_[next_spare_++ % spare_.size()];
  std::free(std::exchange(slot, {memory, bytes}).memory);
}

}  // namespace greedy
