// Like the scheduler, this file is never instrumented by ThreadSanitizer. It only calls its interface.
#include "emulator/fiber.hpp"

#include <sanitizer/common_interface_defs.h>
#include <sanitizer/tsan_interface.h>
#include <sys/mman.h>

#include <memory>
#include <utility>

#include "emulator/emulator.hpp"

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" void AnnotateIgnoreWritesBegin(const char* file, int line);
extern "C" void AnnotateIgnoreWritesEnd(const char* file, int line);
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_options() { return "halt_on_error=1"; }
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace emulator {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr bool kTracksStacks = true;
#else
constexpr bool kTracksStacks = false;
#endif

constexpr std::size_t kStackBytes = 256 << 10;
constexpr std::size_t kGuardBytes = 64 << 10;

char* map_stack() {
  void* mapping =
      mmap(nullptr, kGuardBytes + kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) fault("no memory for a fiber's stack");
  mprotect(mapping, kGuardBytes, PROT_NONE);
  return static_cast<char*>(mapping) + kGuardBytes;
}

struct MappedStack {
  char* bottom;

  [[nodiscard]] boost::context::stack_context allocate() const {
    // Staggering the tops spreads the fibers' hot frames over the cache sets.
    static std::size_t created = 0;
    boost::context::stack_context stack;
    stack.size = kStackBytes - created++ % 64 * 320;
    stack.sp = bottom + stack.size;
    return stack;
  }
  void deallocate(boost::context::stack_context& /*stack*/) const {}
};

}  // namespace

Fiber::Fiber(void (*body)()) : stack_(map_stack()) {
  if constexpr (kDetectsRaces) sanitizer_fiber_ = __tsan_create_fiber(0);
  const auto loop = [this, body](boost::context::fiber&& caller) -> boost::context::fiber {
    if constexpr (kTracksStacks)
      __sanitizer_finish_switch_fiber(nullptr, &caller_stack_, &caller_stack_bytes_);
    for (caller_ = std::move(caller);; suspend()) body();
  };
  self_ = boost::context::fiber(std::allocator_arg, MappedStack{stack_}, loop);
}

void Fiber::resume() {
  [[maybe_unused]] void* saved = nullptr;
  if constexpr (kTracksStacks) __sanitizer_start_switch_fiber(&saved, stack_, kStackBytes);
  if constexpr (kDetectsRaces) {
    sanitizer_caller_ = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(sanitizer_fiber_, __tsan_switch_to_fiber_no_sync);
  }
  self_ = std::move(self_).resume();
  if constexpr (kTracksStacks) __sanitizer_finish_switch_fiber(saved, nullptr, nullptr);
}

void Fiber::suspend() {
  [[maybe_unused]] void* saved = nullptr;
  if constexpr (kTracksStacks) __sanitizer_start_switch_fiber(&saved, caller_stack_, caller_stack_bytes_);
  if constexpr (kDetectsRaces) __tsan_switch_to_fiber(sanitizer_caller_, __tsan_switch_to_fiber_no_sync);
  caller_ = std::move(caller_).resume();
  if constexpr (kTracksStacks) __sanitizer_finish_switch_fiber(saved, &caller_stack_, &caller_stack_bytes_);
}

void Edge::release() {
  if constexpr (kDetectsRaces) __tsan_release(&address_);
}

void Edge::acquire() {
  if constexpr (kDetectsRaces) __tsan_acquire(&address_);
}

Unobserved::Unobserved() {
  if constexpr (kDetectsRaces) AnnotateIgnoreWritesBegin(__FILE__, __LINE__);
}

Unobserved::~Unobserved() {
  if constexpr (kDetectsRaces) AnnotateIgnoreWritesEnd(__FILE__, __LINE__);
}

}  // namespace emulator
