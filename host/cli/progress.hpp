#pragma once

#include <functional>
#include <string>

#include "greedy/fit.hpp"

namespace greedy::cli {

/// Shows progress on standard error: in place on a terminal, and as an occasional line elsewhere.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  /// `describe` is called only if an update is due at `seconds`.
  void show(double seconds, const std::function<std::string()>& describe);
  void show(const Progress& progress);
  /// Makes way for other output.
  void clear() const;

 private:
  bool quiet_;
  bool on_terminal_;
  double last_shown_ = 0;
};

}  // namespace greedy::cli
