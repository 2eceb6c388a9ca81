// Runs a grid, a block at a time. Each warp gets as far ahead of the others as CUDA allows, and each lane as
// far ahead of its warp, so that code which counts on lockstep fails.
#include <algorithm>
#include <array>
#include <bit>
#include <climits>
#include <cstdlib>
#include <numeric>
#include <random>
#include <string_view>
#include <utility>
#include <vector>

#include "emulator/builtins.hpp"
#include "emulator/device_memory.hpp"
#include "emulator/fiber.hpp"

namespace emulator {
namespace {

constexpr int kWarp = 32;
constexpr int kMostThreads = 1024;
constexpr std::size_t kSharedBytes = 48 << 10;

enum class State { ready, at_barrier, at_exchange, at_warp_barrier, finished };

struct PendingCopy {
  void* to;
  const void* from;
  std::size_t bytes;
};

struct Thread {
  Fiber* fiber = nullptr;
  uint3 index{};
  State state = State::finished;
  std::string_view file;  ///< With `line`, the barrier that it waits at.
  int line = 0;
  unsigned mask = 0;  ///< With `source` and `sent`, the warp operation that it waits at.
  int source = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
  std::vector<PendingCopy> copies;
};

/// One barrier's edges. They alternate, or a thread that ran ahead to the next round would hand its later
/// writes to one that is still leaving this round.
struct Rendezvous {
  std::array<Edge, 2> edges;
  unsigned round = 0;

  Edge& current() { return edges[round % 2]; }
};

struct Team {
  std::array<Thread, kMostThreads> threads;
  Rendezvous barrier;
  std::array<Rendezvous, kMostThreads> warp_barriers;  ///< By the first thread of the mask.
};

struct SharedVariable {
  const void* key;
  void* memory;
};

Order default_order() {
  const char* setting = std::getenv("GREEDY_EMULATOR_ORDER");
  const std::string_view name = setting != nullptr ? setting : "forward";
  if (name == "forward") return Order::forward;
  if (name == "reverse") return Order::reverse;
  if (name == "shuffled") return Order::shuffled;
  fault("GREEDY_EMULATOR_ORDER must be forward, reverse or shuffled");
}

Order order = default_order();
std::minstd_rand shuffler(1);

/// Blocks alternate between two teams of fibers with no edge between them, which exposes races across blocks.
std::array<Team, kDetectsRaces ? 2 : 1> teams;
Team* team = nullptr;
int current = 0;
const std::function<void()>* kernel_body = nullptr;
Edge launched;
Edge completed;

std::vector<SharedVariable> shared_variables;
std::size_t shared_bytes = 0;
/// Kept until the grid ends, so that no two blocks share an address.
std::vector<void*> shared_allocations;

Thread& this_thread() { return team->threads[current]; }

void wait_in(State state) {
  this_thread().state = state;
  this_thread().fiber->suspend();
}

void run_thread() {
  launched.acquire();
  (*kernel_body)();
  if (!this_thread().copies.empty()) fault("a thread ended without waiting for its asynchronous copies");
  completed.release();
  this_thread().state = State::finished;
}

void arrange(std::vector<std::size_t>& sequence, std::size_t count) {
  sequence.resize(count);
  std::iota(sequence.begin(), sequence.end(), 0);
  if (order == Order::reverse) std::ranges::reverse(sequence);
  if (order == Order::shuffled) std::ranges::shuffle(sequence, shuffler);
}

Rendezvous& warp_barrier_of(unsigned mask) {
  return team->warp_barriers[current - lane() + std::countr_zero(mask)];
}

/// Waits until every lane of the mask has arrived with the same mask and operation.
void meet_warp(unsigned mask, State operation) {
  const auto named = [mask](int other) { return (mask >> other & 1) != 0; };
  if (!named(lane())) fault("a lane is not in its own mask");
  Thread* lanes = &team->threads[current - lane()];
  this_thread().mask = mask;
  this_thread().state = operation;
  // Lanes mostly arrive in sequence, so the next one is the likeliest to be missing.
  for (int offset = 1; offset < kWarp; ++offset) {
    const int other = (lane() + offset) % kWarp;
    if (named(other) && (lanes[other].state != operation || lanes[other].mask != mask)) {
      return wait_in(operation);
    }
  }
  for (int other = 0; other < kWarp; ++other) {
    if (!named(other)) continue;
    lanes[other].received = named(lanes[other].source) ? lanes[lanes[other].source].sent : ~std::uint64_t{0};
    lanes[other].state = State::ready;
  }
  if (operation == State::at_warp_barrier) ++warp_barrier_of(mask).round;
  wait_in(State::ready);  // The last lane to arrive does not get to leave first.
}

void run_warp(int first, int end, const std::vector<std::size_t>& lane_order) {
  for (bool moved = true; std::exchange(moved, false);) {
    for (const std::size_t offset : lane_order) {
      current = first + static_cast<int>(offset);
      if (current >= end || this_thread().state != State::ready) continue;
      threadIdx = this_thread().index;
      this_thread().fiber->resume();
      moved = true;
    }
  }
}

/// No thread can move, so all must have finished or be waiting at one barrier.
void check_converged(std::span<const Thread> threads) {
  const Thread& first = threads.front();
  for (const Thread& thread : threads) {
    if (thread.state == State::at_exchange || thread.state == State::at_warp_barrier) {
      fault("lanes named in a mask never reached the warp operation");
    }
  }
  for (const Thread& thread : threads) {
    const bool same_place =
        thread.line == first.line && (thread.file.data() == first.file.data() || thread.file == first.file);
    if (thread.state != first.state || (thread.state == State::at_barrier && !same_place)) {
      fault("divergent __syncthreads");
    }
  }
}

void run_block(int count) {
  const std::span<Thread> threads(team->threads.data(), count);
  static std::vector<std::size_t> warp_order;
  static std::vector<std::size_t> lane_order;
  shared_variables.clear();
  shared_bytes = 0;
  do {
    for (Thread& thread : threads) thread.state = State::ready;
    arrange(warp_order, (count + kWarp - 1) / kWarp);
    arrange(lane_order, kWarp);
    for (const std::size_t warp : warp_order) run_warp(static_cast<int>(warp) * kWarp, count, lane_order);
    check_converged(threads);
    ++team->barrier.round;
  } while (threads.front().state != State::finished);
}

void run_grid(dim3 grid, dim3 block, const std::function<void()>& kernel) {
  gridDim = grid;
  blockDim = block;
  kernel_body = &kernel;
  const unsigned count = block.x * block.y * block.z;
  for (Team& each : teams) {
    for (unsigned rank = 0; rank < count; ++rank) {
      Thread& thread = each.threads[rank];
      if (thread.fiber == nullptr) thread.fiber = new Fiber(run_thread);
      thread.index = {rank % block.x, rank / block.x % block.y, rank / block.x / block.y};
    }
  }

  std::vector<std::size_t> blocks;
  arrange(blocks, std::size_t{grid.x} * grid.y * grid.z);
  launched.release();
  for (std::size_t turn = 0; turn < blocks.size(); ++turn) {
    const std::size_t rank = blocks[turn];
    blockIdx = {static_cast<unsigned>(rank % grid.x), static_cast<unsigned>(rank / grid.x % grid.y),
                static_cast<unsigned>(rank / grid.x / grid.y)};
    team = &teams[turn % teams.size()];
    run_block(static_cast<int>(count));
  }
  completed.acquire();
  for (void* memory : std::exchange(shared_allocations, {})) std::free(memory);
}

}  // namespace

void set_order(Order chosen) { order = chosen; }

cudaError_t launch(dim3 grid, dim3 block, cudaStream_t stream, std::function<void()> kernel) {
  if (emulator::sabotaged()) return fail(cudaErrorLaunchOutOfResources);
  const std::size_t threads = std::size_t{block.x} * block.y * block.z;
  const auto within = [](std::size_t size, std::size_t limit) { return size >= 1 && size <= limit; };
  if (!within(threads, kMostThreads) || block.z > 64 || !within(grid.x, INT_MAX) || !within(grid.y, 65535) ||
      !within(grid.z, 65535)) {
    return fail(cudaErrorInvalidConfiguration);
  }
  ++counters().launches;
  enqueue(stream, [grid, block, kernel = std::move(kernel)] { run_grid(grid, block, kernel); });
  return cudaSuccess;
}

int lane() { return current % kWarp; }

void sync_block(const char* file, int line) {
  this_thread().file = file;
  this_thread().line = line;
  Edge& edge = team->barrier.current();
  edge.release();
  wait_in(State::at_barrier);
  edge.acquire();
}

void sync_warp(unsigned mask) {
  Edge& edge = warp_barrier_of(mask).current();
  edge.release();
  meet_warp(mask, State::at_warp_barrier);
  edge.acquire();
}

std::uint64_t exchange(unsigned mask, std::uint64_t value, int source) {
  this_thread().sent = value;
  this_thread().source = source;
  meet_warp(mask, State::at_exchange);
  return this_thread().received;
}

void* shared_memory(const void* key, std::size_t bytes, std::size_t alignment) {
  for (const SharedVariable& variable : shared_variables) {
    if (variable.key == key) return variable.memory;
  }
  shared_bytes += bytes;
  if (shared_bytes > kSharedBytes) fault("a block uses more than 48 KiB of shared memory");
  const Unobserved bookkeeping;
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0) fault("out of host memory");
  shared_allocations.push_back(std::memset(memory, kPoison, bytes));
  shared_variables.push_back({key, memory});
  return memory;
}

void start_copy(void* to, const void* from, std::size_t bytes) {
  std::memset(to, kPoison, bytes);
  this_thread().copies.push_back({to, from, bytes});
}

void finish_copies() {
  for (const PendingCopy& copy : this_thread().copies) std::memcpy(copy.to, copy.from, copy.bytes);
  this_thread().copies.clear();
}

}  // namespace emulator
