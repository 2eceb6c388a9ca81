#include "frontend/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace greedy::frontend {

ProgressDisplay::ProgressDisplay(bool quiet) : on_terminal_(isatty(STDERR_FILENO) != 0) {
  if (!quiet) write_ = [](const std::string& text) { std::fputs(text.c_str(), stderr); };
}

void ProgressDisplay::clear() const {
  if (on_terminal_ && last_shown_ > 0) write_("\r\033[K");
}

void ProgressDisplay::show(double seconds, const std::function<std::string()>& describe) {
  if (!write_ || seconds - last_shown_ < (on_terminal_ ? 0.1 : 5)) return;
  last_shown_ = seconds;
  clear();
  write_(describe() + (on_terminal_ ? "" : "\n"));
}

void ProgressDisplay::show(const Progress& progress) {
  const Iteration& iteration = progress.iteration;
  show(iteration.seconds, [&] {
    constexpr Index kWidth = 20;
    const std::string done(kWidth * iteration.number / progress.max_iterations, '#');
    const std::string of = progress.passes == 0 ? "" : fmt::format("/{}", progress.passes);
    const std::string passes = progress.passes == 1 ? "" : fmt::format("pass {}{}  ", progress.pass, of);
    return fmt::format("{}{}{}/{}  {} centers  rmse {:.4g}",
                       on_terminal_ ? fmt::format("[{:<{}}] ", done, kWidth) : "", passes, iteration.number,
                       progress.max_iterations, iteration.centers, iteration.train_rmse);
  });
}

}  // namespace greedy::frontend
