// Device memory is mapped pages that are accessible only while queued work runs, so that the host faults if
// it touches them. New memory is poisoned with NaN, and fenced by guard pages and by AddressSanitizer.
#pragma once

#include <cstddef>
#include <span>

namespace emulator {

inline constexpr unsigned char kPoison = 0xff;  // NaN as float or double, and -1 as an integer.

/// Returns null if the device is full.
void* allocate_device(std::size_t bytes);
/// Of any size. Only the pages that are touched take memory, so it is not poisoned.
void* allocate_sparse(std::size_t bytes);
void release_device(void* memory);
void set_device_accessible(bool accessible);

/// Whether one allocation holds all of the range.
bool on_device(const void* address, std::size_t bytes = 1);

/// Faults if any aligned word of a kernel's argument is the address of host memory.
void check_no_host_pointers(std::span<const std::byte> argument);

}  // namespace emulator
