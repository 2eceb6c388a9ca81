#include "cli/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace greedy::cli {
namespace {

std::atomic<bool> requested = false;

void handle_with(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hangup stays ignored.
    if (std::signal(number, handler) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
}

}  // namespace

InterruptGuard::InterruptGuard() {
  handle_with([](int) {
    requested = true;
    handle_with(SIG_DFL);
  });
}

InterruptGuard::~InterruptGuard() { handle_with(SIG_DFL); }

bool InterruptGuard::interrupted() { return requested; }

}  // namespace greedy::cli
