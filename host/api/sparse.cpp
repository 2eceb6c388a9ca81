#include "greedy/sparse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "sparse/coder.hpp"
#include "sparse/minimum.hpp"

namespace greedy {
namespace {

constexpr Index kSparseAtomsPerStep = 4;
constexpr Index kSparseMaxIterations = 1000;

void check_dictionary(View dictionary) {
  check_shape(dictionary, "dictionary", kAnySize, kAnySize);
  if (dictionary.rows == 0) throw DataError("dictionary has no rows");
  if (dictionary.columns == 0) throw DataError("dictionary has no atoms");
}

SparseSettings resolve(const SparseOptions& options, SparseMethod usual_method, Index atoms) {
  check_count("atoms_per_step", options.atoms_per_step);
  check_count("max_atoms", options.max_atoms);
  check_count("max_iterations", options.max_iterations);
  check_range("radius", options.radius, "positive and finite", [](double value) { return value > 0; });
  check_pursuit_ranges(options.tolerance, options.cutoff, options.weakness);

  const SparseMethod method = options.method.value_or(usual_method);
  const bool is_super = method == SparseMethod::osga || method == SparseMethod::rpsga;
  const bool is_orthogonal = method == SparseMethod::oga || method == SparseMethod::osga;
  if (!is_super && options.atoms_per_step.value_or(1) != 1) {
    throw SettingError(fmt::format("{} takes one atom per step; for more, use osga or rpsga", name(method)));
  }
  require(method != SparseMethod::rga || options.radius, "rga needs a radius");
  require(method == SparseMethod::rga || !options.radius, "only rga uses a radius");
  return {options, method,
          std::min(atoms, options.atoms_per_step.value_or(is_super ? kSparseAtomsPerStep : 1)),
          options.max_iterations.value_or(is_orthogonal ? atoms + 1 : kSparseMaxIterations)};
}

/// For a job that multiplies the dictionary by this many vectors.
Backend& place(Context& context, View dictionary, double products, View signals = {}) {
  const double entries = static_cast<double>(dictionary.rows) * static_cast<double>(dictionary.columns);
  return context.backends()
      .place({entries * products, any_on_device({dictionary, signals}), entries * sizeof(double)})
      .backend;
}

UnitColumns import_atoms(Backend& backend, View dictionary) {
  return {backend, import_checked(backend, dictionary, "dictionary")};
}

/// As far as that can be told beforehand.
double steps_of(const SparseSettings& settings, View dictionary) {
  const Index atoms = settings.options.max_atoms.value_or(std::min(dictionary.rows, dictionary.columns));
  return static_cast<double>(std::min(settings.max_iterations, atoms / settings.atoms_per_step + 1));
}

}  // namespace

std::vector<SparseCode> sparse_code(Context& context, View dictionary, View signals,
                                    const SparseOptions& options) {
  check_dictionary(dictionary);
  check_shape(signals, "signals", dictionary.rows, kAnySize);
  const SparseSettings settings = resolve(options, SparseMethod::oga, dictionary.columns);
  Backend& backend = place(context, dictionary,
                           steps_of(settings, dictionary) * static_cast<double>(signals.columns), signals);
  const UnitColumns atoms = import_atoms(backend, dictionary);
  if (signals.columns == 0) return {};
  check_values(backend, signals, "signals", std::numeric_limits<double>::max());

  Coder coder(backend, atoms, settings, signals.columns);
  std::vector<SparseCode> codes(signals.columns);
  for (Index first = 0; first < signals.columns; first += coder.batch_size()) {
    const Index count = std::min(coder.batch_size(), signals.columns - first);
    coder.code({backend, import_view(backend, signals.column_range(first, count))},
               std::span(codes).subspan(first, count));
  }
  return codes;
}

SparseMinimum sparse_minimize(Context& context, View dictionary, const ConvexObjective& objective,
                              const SparseOptions& options) {
  check_dictionary(dictionary);
  const SparseSettings settings = resolve(options, SparseMethod::rpsga, dictionary.columns);
  require(settings.method == SparseMethod::rpsga || settings.method == SparseMethod::rpga,
          "sparse_minimize runs rpsga or rpga");
  require(static_cast<bool>(objective), "the objective is empty");
  Backend& backend = place(context, dictionary, steps_of(settings, dictionary));
  return find_minimum(backend, import_atoms(backend, dictionary), objective, settings);
}

double coherence(Context& context, View dictionary) {
  check_dictionary(dictionary);
  Backend& backend = place(context, dictionary, static_cast<double>(dictionary.columns) / 2);
  return largest_overlap(backend, import_atoms(backend, dictionary));
}

Index admissible_atoms_per_step(double coherence) {
  check_range("coherence", coherence, "in [0, 1]", [](double value) { return value >= 0 && value <= 1; });
  if (coherence < 1e-18) return std::numeric_limits<Index>::max();
  return coherence == 1 ? 1 : static_cast<Index>(1 / (2 * coherence) + 1.5);
}

double error_constant(Index atoms_per_step, double coherence, double weakness) {
  check_count("atoms_per_step", atoms_per_step);
  check_weakness(weakness);
  if (const Index most = admissible_atoms_per_step(coherence); atoms_per_step > most) {
    throw SettingError(fmt::format("at coherence {} the theorem allows {} atoms per step, not {}", coherence,
                                   most, atoms_per_step));
  }
  const double overlap = coherence * static_cast<double>(atoms_per_step - 1);
  return (3 + 5 * weakness) * (1 + overlap) / (weakness * weakness * std::sqrt(1 - overlap));
}

}  // namespace greedy
