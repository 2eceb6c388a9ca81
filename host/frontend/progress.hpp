#pragma once

#include <functional>
#include <string>
#include <utility>

#include "greedy/fit.hpp"

namespace greedy::frontend {

/// Shows progress in place on a terminal, and as an occasional line elsewhere.
class ProgressDisplay {
 public:
  using Write = std::function<void(const std::string&)>;

  /// On standard error.
  explicit ProgressDisplay(bool quiet);
  /// `write` must not throw.
  ProgressDisplay(Write write, bool on_terminal) : write_(std::move(write)), on_terminal_(on_terminal) {}
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() { clear(); }

  /// `describe` is called only if an update is due at `seconds`.
  void show(double seconds, const std::function<std::string()>& describe);
  void show(const Progress& progress);
  /// Makes way for other output.
  void clear() const;

 private:
  Write write_;  ///< Empty if it is quiet.
  bool on_terminal_;
  double last_shown_ = 0;
};

}  // namespace greedy::frontend
