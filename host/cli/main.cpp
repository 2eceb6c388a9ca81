#include <fmt/format.h>

#include <cstdio>
#include <new>

#include "cli/commands.hpp"
#include "cli/common_options.hpp"
#include "greedy/greedy.hpp"

namespace {

constexpr int kFailure = 1;
constexpr int kBadUsage = 2;

int fail(const char* message, int code) {
  std::fprintf(stderr, "greedy: %s\n", message);
  return code;
}

int run(int count, char** arguments) {
  CLI::App app("Fast kernel regression with small models", "greedy");
  app.set_version_flag("--version", greedy::version());
  app.require_subcommand(1);
  greedy::cli::add_fit(app);
  greedy::cli::add_stream(app);
  greedy::cli::add_predict(app);
  greedy::cli::add_export(app);
  greedy::cli::add_info(app);
  greedy::cli::add_demo(app);
  for (CLI::App* command : app.get_subcommands({})) greedy::cli::read_integers_as_decimal(*command);
  try {
    app.parse(count, arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kBadUsage;
  }
  return std::fflush(stdout) == 0 ? 0 : fail("cannot write to standard output", kFailure);
}

}  // namespace

int main(int count, char** arguments) try {
  return run(count, arguments);
} catch (const greedy::SettingError& error) {
  return fail(error.what(), kBadUsage);
} catch (const std::bad_alloc&) {
  return fail("out of memory", kFailure);
} catch (const std::exception& error) {
  return fail(error.what(), kFailure);
}
