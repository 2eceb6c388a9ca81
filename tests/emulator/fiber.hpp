#pragma once

#include <boost/context/fiber.hpp>
#include <cstddef>

namespace emulator {

/// A reusable stack that runs one function over and over. The sanitizers are told of every switch:
/// ThreadSanitizer sees each fiber as a thread, and no switch as synchronization.
class Fiber {
 public:
  explicit Fiber(void (*body)());
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  /// Fibers are parked in mid-function, and live until the program ends.
  ~Fiber() = delete;

  /// Runs the fiber until it suspends or its body returns.
  void resume();
  /// Called on the fiber.
  void suspend();

 private:
  char* stack_;
  boost::context::fiber self_;
  boost::context::fiber caller_;
  void* sanitizer_fiber_ = nullptr;
  void* sanitizer_caller_ = nullptr;
  const void* caller_stack_ = nullptr;
  std::size_t caller_stack_bytes_ = 0;
};

/// Tells ThreadSanitizer that what precedes a release happens before what follows a later acquire.
class Edge {
 public:
  void release();
  void acquire();

 private:
  [[maybe_unused]] char address_ = 0;
};

/// While one lives, ThreadSanitizer ignores the writes of the emulator's own bookkeeping.
class Unobserved {
 public:
  Unobserved();
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;
  ~Unobserved();
};

#ifdef GREEDY_EMULATOR_TSAN
inline constexpr bool kDetectsRaces = true;
#else
inline constexpr bool kDetectsRaces = false;
#endif

}  // namespace emulator
