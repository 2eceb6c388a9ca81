// Random numbers as a hash of (seed, step, row), so that every backend draws alike, in any order.
#pragma once

#include <cstdint>

#include "backend/portable.hpp"

namespace greedy {

/// The loop's steps count from 0. Draws outside it have steps of their own.
inline constexpr Index kScalingStep = -1;
inline constexpr Index kShuffleStep = -2;

/// Folds `value` into `state` with the SplitMix64 finalizer (Steele, Lea and Flood, OOPSLA 2014).
GREEDY_SHARED std::uint64_t mix(std::uint64_t state, std::uint64_t value) {
  std::uint64_t bits = (state ^ value) + 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

/// Maps a hash into the open interval (0, 1).
GREEDY_SHARED double to_unit_interval(std::uint64_t bits) {
  return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
}

GREEDY_SHARED double uniform(std::uint64_t seed, Index step, Index row) {
  return to_unit_interval(mix(mix(mix(0, seed), step), row));
}

}  // namespace greedy
