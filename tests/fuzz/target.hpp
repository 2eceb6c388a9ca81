#pragma once

#include <cstddef>
#include <cstdint>

/// Any input may be refused with a `greedy::Error`. Everything else that stops it is a finding.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
