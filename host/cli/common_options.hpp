#pragma once

#include <CLI/CLI.hpp>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>

#include "greedy/fit.hpp"

namespace greedy::cli {

struct CommonOptions {
  ContextOptions context;
  std::uint64_t seed = 0;
  bool json = false;
  bool quiet = false;

  /// One line on standard error.
  void notice(const std::string& text) const;
};

void add_common_options(CLI::App& command, CommonOptions& options);

struct KernelArguments {
  std::optional<KernelFamily> family;
  std::optional<double> gamma;
  std::optional<int> degree;
  std::optional<double> offset;

  std::vector<double> length_scales;

  [[nodiscard]] bool has_width() const { return gamma || !length_scales.empty(); }
  [[nodiscard]] Kernel make(KernelFamily usual) const;
};

void add_kernel_options(CLI::App& command, KernelArguments& kernel, const std::string& usual);

inline constexpr const char* kCountingRowNotice =
    "The first row counts the columns. It is read as data; if it is a header, remove it.";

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
