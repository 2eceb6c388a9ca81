#pragma once

namespace greedy::cli {

/// While one lives, the first Ctrl-C, SIGTERM or hangup only asks the command to wind up. A second ends the
/// program.
class InterruptGuard {
 public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;
  ~InterruptGuard();

  static bool interrupted();
};

}  // namespace greedy::cli
