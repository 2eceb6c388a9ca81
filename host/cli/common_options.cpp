#include "cli/common_options.hpp"

#include <cstdio>

#include "greedy/error.hpp"
#include "io/files.hpp"

namespace greedy::cli {

void CommonOptions::notice(const std::string& text) const {
  if (!quiet) std::fprintf(stderr, "%s\n", text.c_str());
}

void add_common_options(CLI::App& command, CommonOptions& options) {
  command.option_defaults()->group("Common");
  add_choice(command, "--device", options.context.device,
             {Device::automatic, Device::cuda, Device::cpu, Device::reference}, "Where to compute");
  command.add_option("--threads", options.context.threads, "CPU threads [one per core]");
  command.add_option("--memory", options.context.memory_budget, "Memory budget, such as 512M or 4G")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->type_name("SIZE");
  command.add_option("--seed", options.seed, "Seed of every random choice [0]");
  command.add_flag("--json", options.json, "Print the result as one JSON object");
  command.add_flag("--quiet", options.quiet, "Print no progress or notices");
}

Kernel KernelArguments::make(KernelFamily usual) const {
  if (family == KernelFamily::polynomial)
    return polynomial(degree.value_or(3), gamma, offset.value_or(1)).with_length_scales(length_scales);
  if (degree || offset) throw SettingError("--degree and --offset need --kernel polynomial");
  return {.family = family.value_or(usual), .gamma = gamma, .length_scales = length_scales};
}

void add_kernel_options(CLI::App& command, KernelArguments& kernel, const std::string& usual) {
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

void check_output_file(const std::string& output, std::initializer_list<std::optional<std::string>> inputs) {
  for (const std::optional<std::string>& input : inputs) {
    if (input && same_file(*input, output)) {
      throw SettingError("the output would overwrite the input " + *input);
    }
  }
  check_replaceable(output);
}

}  // namespace greedy::cli
