#pragma once

#include <algorithm>
#include <array>

#include "backend/backend.hpp"

namespace greedy {

/// Half of the memory that this process may use: RAM, less any container or address-space limit.
Index default_host_budget();

/// The memory primitives of a backend that computes on the host.
class HostBackend : public Backend {
 public:
  using Backend::Backend;
  HostBackend(const HostBackend&) = delete;
  HostBackend& operator=(const HostBackend&) = delete;
  ~HostBackend() override;

  void upload(const void* host, void* to, Index bytes) final;
  void download(const void* from, void* host, Index bytes) final;
  bool can_access(const void* /*address*/) final { return true; }
  void synchronize() final {}

 protected:
  void* allocate_bytes(Index bytes) final;
  void release_bytes(void* memory, Index bytes) noexcept final;

 private:
  struct Block {
    void* memory;
    Index bytes;
  };

  /// The latest blocks of middling size. A loop asks for the same again, and malloc would meanwhile have
  /// returned their pages to the system.
  std::array<Block, 8> spare_{};
  std::size_t next_spare_ = 0;
};

template <class Functor>
void map_serially(Index first_row, Index end_row, Index columns, Functor map) {
  for (Index j = 0; j < columns; ++j) {
    for (Index i = first_row; i < end_row; ++i) map(i, j);
  }
}

/// Between columns of doubles, a copy needs neither strides nor conversions.
void map_serially(Index first_row, Index end_row, Index columns, const maps::Copy& copy);

template <class Functor>
  requires requires(Functor map) { map.start(); }
void map_serially(Index first_row, Index end_row, Index /*columns*/, Functor map) {
  std::array<decltype(map.start()), 256> states;
  for (Index first = first_row; first < end_row; first += std::ssize(states)) {
    const Index rows = std::min(std::ssize(states), end_row - first);
    std::fill_n(states.begin(), rows, map.start());
    for (Index k = 0; k < map.features; ++k) {
      for (Index i = 0; i < rows; ++i) states[i] = map.step(states[i], first + i, k);
    }
    for (Index i = 0; i < rows; ++i) map.finish(first + i, states[i]);
  }
}

inline constexpr Index kLongestPlainSum = 128;

template <class Functor>
Tally reduce_plainly(Index first_row, Index end_row, const Functor& reduction) {
  Tally total{};
  if constexpr (requires { reduction.term(0, 0); }) {
    if (const Index rows = end_row - first_row; rows >= 8) {
      std::array<double, kLongestPlainSum> sums{};
      for (Index k = 0; k < reduction.columns; ++k) {
        for (Index i = 0; i < rows; ++i) sums[i] += reduction.term(first_row + i, k);
      }
      for (Index i = 0; i < rows; ++i) total.add(reduction.finish(first_row + i, sums[i]));
      return total;
    }
  }
  for (Index i = first_row; i < end_row; ++i) total.add(reduction(i));
  return total;
}

/// Sums pairwise, so that rounding grows with the logarithm of the number of rows.
template <class Functor>
Tally reduce_serially(Index first_row, Index end_row, Functor reduction) {
  if (end_row - first_row <= kLongestPlainSum) return reduce_plainly(first_row, end_row, reduction);
  const Index middle = first_row + (end_row - first_row) / 2;
  Tally total = reduce_serially(first_row, middle, reduction);
  total.add(reduce_serially(middle, end_row, reduction));
  return total;
}

}  // namespace greedy
