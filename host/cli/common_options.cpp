#include "cli/common_options.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <cstdio>
#include <regex>

#include "greedy/error.hpp"
#include "io/files.hpp"

namespace greedy::cli {
namespace {

/// Unlike CLI::AsSizeValue, it takes fractions, such as 1.5G.
std::string size_in_bytes(std::string text) {
  std::map<std::string, double> units{{"b", 1}};
  for (double size = 1; const std::string prefix : {"k", "m", "g", "t"}) {
    units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = size *= 1024;
  }
  const std::string problem = CLI::AsNumberWithUnit(units)(text);
  if (!problem.empty()) throw CLI::ValidationError(problem);
  return fmt::format("{:.0f}", std::strtod(text.c_str(), nullptr));
}

}  // namespace

void CommonOptions::notice(const std::string& text) const {
  if (!quiet) std::fprintf(stderr, "%s\n", text.c_str());
}

void add_common_options(CLI::App& command, CommonOptions& options) {
  command.option_defaults()->group("Common");
  add_choice(command, "--device", options.context.device,
             {Device::automatic, Device::cuda, Device::cpu, Device::reference}, "Where to compute");
  command.add_option("--threads", options.context.threads, "CPU threads [one per core]")
      ->check(CLI::Range(1, 1024))
      ->each([](const std::string& count) {
        omp_set_num_threads(std::min(std::stoi(count), omp_get_num_procs()));
      });  // For reading.
  command.add_option("--memory", options.context.memory_budget, "Memory budget, such as 512M or 4G")
      ->transform(size_in_bytes)
      ->type_name("SIZE");
  command.add_option("--seed", options.seed, "Seed of every random choice [0]");
  command.add_flag("--json", options.json, "Print the result as one JSON object");
  command.add_flag("--quiet", options.quiet, "Print no progress or notices");
}

void add_kernel_options(CLI::App& command, frontend::KernelArguments& kernel, const std::string& usual) {
  add_choice(command, "--kernel", kernel.family,
             {KernelFamily::gaussian, KernelFamily::matern12, KernelFamily::matern32, KernelFamily::matern52,
              KernelFamily::inverse_multiquadric, KernelFamily::wendland, KernelFamily::multiscale,
              KernelFamily::polynomial},
             "The kernel [" + usual + "]");
  command.add_option("--gamma", kernel.gamma, "In the data's own units [chosen on standardized features]");
  command
      .add_option("--length-scale", kernel.length_scales,
                  "Instead of gamma: one, or one per feature with commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_option("--degree", kernel.degree, "Of the polynomial kernel [3]");
  command.add_option("--offset", kernel.offset, "Of the polynomial kernel [1]");
}

void read_integers_as_decimal(CLI::App& command) {
  const auto is_integer = [](CLI::Option* option) { return option->get_type_name().ends_with("INT"); };
  for (CLI::Option* option : command.get_options(is_integer)) {
    option->transform(
        [](const std::string& text) { return std::regex_replace(text, std::regex(R"(^0+(?=\d))"), ""); });
  }
}

void check_output_file(const std::string& output, std::initializer_list<std::optional<std::string>> inputs) {
  if (output == "-")
    throw SettingError("a model is saved to a file, not to -; for one of that name, give ./-");
  for (const std::optional<std::string>& input : inputs) {
    if (input && same_file(*input == "-" ? "/dev/stdin" : *input, output)) {
      throw SettingError("the output would overwrite the input " + *input);
    }
  }
  check_replaceable(output);
}

}  // namespace greedy::cli
