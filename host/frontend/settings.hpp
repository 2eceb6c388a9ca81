// Settings that arrive by name, as they do in the command and in Python.
#pragma once

#include <optional>
#include <vector>

#include "greedy/fit.hpp"
#include "greedy/online.hpp"

namespace greedy::frontend {

struct KernelArguments {
  std::optional<KernelFamily> family;
  std::optional<double> gamma;
  std::optional<int> degree;
  std::optional<double> offset;
  std::vector<double> length_scales;

  [[nodiscard]] bool has_width() const { return gamma || !length_scales.empty(); }
  /// Gaussian, unless a family is named.
  [[nodiscard]] Kernel make() const;
  /// `auto` chooses the family, unless the caller has named one or given a width, which belongs to one.
  [[nodiscard]] std::optional<Kernel> for_fit() const;
  [[nodiscard]] Kernel for_stream() const { return for_fit().value_or(multiscale()); }
};

FitOptions for_method(const Auto& options, Method method);
OnlineOptions for_method(const Ftl& options, OnlineMethod method);
RefitOptions for_refit(const Auto& options);

}  // namespace greedy::frontend
