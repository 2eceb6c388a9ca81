#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

namespace greedy::cli {
namespace {

constexpr const char* kClearLine = "\r\033[K";

std::atomic<bool> interrupted = false;

void on_interrupt(int /*signal*/) {
  interrupted = true;
  std::signal(SIGINT, SIG_DFL);
}

}  // namespace

ProgressDisplay::ProgressDisplay(bool quiet)
    : quiet_(quiet),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      previous_handler_(std::signal(SIGINT, on_interrupt)) {}

ProgressDisplay::~ProgressDisplay() {
  std::signal(SIGINT, previous_handler_);
  if (on_terminal_ && last_shown_ > 0) std::fputs(kClearLine, stderr);
}

bool ProgressDisplay::update(const Progress& progress) {
  const Iteration& iteration = progress.iteration;
  if (!quiet_ && iteration.seconds - last_shown_ >= (on_terminal_ ? 0.1 : 5)) {
    last_shown_ = iteration.seconds;
    const std::string text =
        fmt::format("{}{}/{}  {} centers  rmse {:.4g}",
                    progress.passes > 1 ? fmt::format("pass {}/{}  ", progress.pass, progress.passes) : "",
                    iteration.number, progress.max_iterations, iteration.centers, iteration.train_rmse);
    if (on_terminal_) {
      constexpr Index kWidth = 20;
      const std::string done(kWidth * iteration.number / progress.max_iterations, '#');
      fmt::print(stderr, "{}[{:<{}}] {}", kClearLine, done, kWidth, text);
    } else {
      fmt::print(stderr, "{}\n", text);
    }
  }
  return !interrupted;
}

}  // namespace greedy::cli
