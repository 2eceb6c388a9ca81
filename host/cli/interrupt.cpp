#include "cli/interrupt.hpp"

#include <sys/time.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <string_view>
#include <tuple>

namespace greedy::cli {
namespace {

std::atomic<bool> requested = false;
std::chrono::steady_clock::time_point start;
bool gives_up = false;

void set_alarm(long microseconds) {
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

void handle_with(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    // Under nohup, a hangup stays ignored.
    if (std::signal(number, handler) == SIG_IGN && number == SIGHUP) std::signal(number, SIG_IGN);
  }
}

}  // namespace

InterruptGuard::InterruptGuard(bool impatient) {
  start = std::chrono::steady_clock::now();
  gives_up = impatient;
  std::signal(SIGALRM, [](int) {
    constexpr std::string_view kMessage = "\ngreedy: interrupted, before there was a model to save\n";
    std::ignore = write(STDERR_FILENO, kMessage.data(), kMessage.size());
    _exit(1);
  });
  handle_with([](int) {
    requested = true;
    handle_with(SIG_DFL);
    const auto age =
        std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
    if (gives_up) set_alarm(std::max<long>(age.count() / 10, 700'000));
  });
}

InterruptGuard::~InterruptGuard() {
  handle_with(SIG_DFL);
  set_alarm(0);
}

bool InterruptGuard::interrupted() { return requested; }

}  // namespace greedy::cli
