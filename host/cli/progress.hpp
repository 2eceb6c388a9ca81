#pragma once

#include "greedy/fit.hpp"

namespace greedy::cli {

/// Shows a fit's progress on standard error, as a bar on a terminal and as an occasional line elsewhere.
/// While it lives, the first Ctrl-C cancels the fit and a second one ends the program.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(bool quiet);
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay();

  /// Returns false to cancel.
  bool update(const Progress& progress);

 private:
  bool quiet_;
  bool on_terminal_;
  double last_shown_ = 0;
  void (*previous_handler_)(int);
};

}  // namespace greedy::cli
