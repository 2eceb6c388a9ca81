#include "cli/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace greedy::cli {
namespace {

std::atomic<bool> requested = false;

void handle_with(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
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
