#pragma once

#include <hwy/aligned_allocator.h>

#include <cstdint>

#include "backend/backend.hpp"
#include "greedy/error.hpp"

namespace greedy::cpu {

/// Aligned, uninitialized room that a primitive keeps between calls.
class Workspace {
 public:
  /// Invalidates what the previous call returned.
  template <class T>
  T* reserve(Index count) {
    if (const Index bytes = count * kSizeOf<T>; bytes > capacity_) {
      capacity_ = 0;
      memory_.reset();
      memory_ = hwy::AllocateAligned<std::uint8_t>(bytes);
      if (!memory_) throw MemoryError("out of memory for a workspace of " + describe_bytes(double(bytes)));
      capacity_ = bytes;
    }
    return reinterpret_cast<T*>(memory_.get());
  }

 private:
  hwy::AlignedFreeUniquePtr<std::uint8_t[]> memory_;
  Index capacity_ = 0;
};

}  // namespace greedy::cpu
