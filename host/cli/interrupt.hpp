#pragma once

namespace greedy::cli {

/// While one lives, the first Ctrl-C, SIGTERM or hangup only asks the command to wind up. A second ends the
/// program.
class InterruptGuard {
 public:
  /// With `impatient`, so does winding up for over 0.7 s and a tenth of the guard's age: little is then lost.
  explicit InterruptGuard(bool impatient = false);
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static bool interrupted();
};

}  // namespace greedy::cli
