#pragma once

#include <string>

#include "greedy/error.hpp"

namespace greedy {

/// A device that fails in the middle of an update leaves the state half changed. Nothing may read it after
/// that.
class FaultGuard {
 public:
  template <class Update>
  void run(Update update) {
    check();
    try {
      update();
    } catch (const DeviceError& error) {
      cause_ = error.what();
      throw;
    } catch (const MemoryError& error) {
      cause_ = error.what();
      throw;
    }
  }

  void check() const {
    if (cause_.empty()) return;
    throw DeviceError("an earlier failure left an update unfinished; start again, or from a saved state: " +
                      cause_);
  }

 private:
  std::string cause_;
};

}  // namespace greedy
