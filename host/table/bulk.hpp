#pragma once

#include <sys/mman.h>

#include <memory>
#include <vector>

namespace greedy {

/// Puts large arrays on huge pages, and leaves new numbers unset for the threads that will write them.
/// Otherwise, page faults and clearing would take longer than parsing.
template <class T>
struct BulkAllocator {
  using value_type = T;

  BulkAllocator() = default;
  template <class Other>
  BulkAllocator(const BulkAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    constexpr std::size_t kHugePage = 2 << 20;
    T* memory = std::allocator<T>().allocate(count);
    void* start = memory;
    std::size_t bytes = count * sizeof(T);
    if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
    return memory;
  }
  void deallocate(T* memory, std::size_t count) { std::allocator<T>().deallocate(memory, count); }
  void construct(T* place) { ::new (place) T; }

  bool operator==(const BulkAllocator&) const = default;
};

template <class T>
using Bulk = std::vector<T, BulkAllocator<T>>;

}  // namespace greedy
