// Each function adds one subcommand, which runs when the command line has been parsed.
#pragma once

#include <CLI/CLI.hpp>

namespace greedy::cli {

void add_fit(CLI::App& app);
void add_stream(CLI::App& app);
void add_predict(CLI::App& app);
void add_export(CLI::App& app);
void add_info(CLI::App& app);
void add_demo(CLI::App& app);

}  // namespace greedy::cli
