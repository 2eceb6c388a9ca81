#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>

#include "frontend/settings.hpp"
#include "table/table.hpp"

namespace greedy::cli {

struct CommonOptions {
  ContextOptions context;
  std::uint64_t seed = 0;
  bool json = false;
  bool quiet = false;

  /// One line on standard error.
  void notice(const std::string& text) const;
  [[nodiscard]] Notify notifier() const {
    return [this](const std::string& text) { notice(text); };
  }
};

void add_common_options(CLI::App& command, CommonOptions& options);

void add_kernel_options(CLI::App& command, frontend::KernelArguments& kernel, const std::string& usual);

/// Makes the integer options of a command decimal. CLI11 would read 010 as octal.
void read_integers_as_decimal(CLI::App& command);

/// Throws now, before any work, if `output` cannot be written or is one of the inputs.
void check_output_file(const std::string& output, std::initializer_list<std::optional<std::string>> inputs);

/// An option whose values are the `name`s of `choices`. The first is the default, unless `chosen` is
/// optional.
template <class Chosen, class Enum>
CLI::Option* add_choice(CLI::App& command, const std::string& flag, Chosen& chosen,
                        std::initializer_list<Enum> choices, const std::string& help) {
  std::vector<std::string> names;
  std::map<std::string, Enum> by_name;
  for (const Enum choice : choices) by_name[names.emplace_back(name(choice))] = choice;
  if constexpr (std::is_enum_v<Chosen>) chosen = *choices.begin();
  const auto choose = [&chosen, by_name](const std::string& text) { chosen = by_name.at(text); };
  return command.add_option_function<std::string>(flag, choose, help)
      ->check(CLI::IsMember(names))
      ->default_str(std::is_enum_v<Chosen> ? names.front() : "");
}

}  // namespace greedy::cli
