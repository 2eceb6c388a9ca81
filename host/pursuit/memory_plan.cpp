#include "pursuit/memory_plan.hpp"

#include <algorithm>

#include "pursuit/selection.hpp"
#include "pursuit/update_rules.hpp"
#include "training/distinct_rows.hpp"

namespace greedy {
namespace {

constexpr Index kLeastRowsBeforeRefit = 4096;

/// What one run of the loop allocates, short of a stored kernel matrix.
double pass_bytes(const ProblemShape& shape, const Settings& settings) {
  const Index capacity = subspace_capacity(settings, shape);
  const Index points = shape.rows + shape.given_centers.value_or(0) + shape.validation_rows;
  const Index pool =
      std::min(shape.atoms(), std::max(capacity, settings.options.candidates.value_or(
                                                     largest_pool(shape.atoms(), settings.atoms_per_step))));
  const double embedded =
      1.5 * buffer_bytes<double>(points + 4 * pool, shape.features + 1);  // And in single.
  const double vectors =
      buffer_bytes<double>(shape.rows + shape.validation_rows + shape.atoms() + 2 * pool,
                           (settings.options.loss == Loss::squared ? 2 : 6) + 4 * shape.outputs);
  return embedded + vectors +
         (settings.orthogonal() ? OrthogonalRule::bytes(shape.rows, capacity, shape.outputs,
                                                        std::min(capacity, settings.atoms_per_step))
                                : Subspace::bytes(shape.rows, capacity, shape.outputs));
}

double fit_bytes(const ProblemShape& shape, const Settings& settings) {
  const Index rows = shape.rows + shape.validation_rows;
  const double data =
      buffer_bytes<double>(rows + shape.given_centers.value_or(0), shape.features + shape.outputs + 2);
  const double shuffled =
      settings.needs_validation() ? buffer_bytes<double>(rows, shape.features + shape.outputs + 2) : 0;
  return data + shuffled + pass_bytes(shape, settings);
}

bool may_limit_centers(const Settings& settings) {
  return settings.orthogonal() && !settings.options.max_iterations && !settings.options.max_centers;
}

}  // namespace

Index subspace_capacity(const Settings& settings, const ProblemShape& shape) {
  const Index limit = std::min(shape.atoms(), settings.max_centers.value_or(shape.atoms()));
  const Index steps = settings.orthogonal() ? std::min(settings.max_iterations, limit) : 1;
  return std::min(limit, steps * settings.atoms_per_step);
}

double least_fit_bytes(ProblemShape shape, Settings settings) {
  if (settings.options.refit) shape.rows = std::min(shape.rows, kLeastRowsBeforeRefit);
  if (may_limit_centers(settings)) settings.max_centers = settings.atoms_per_step;
  return fit_bytes(shape, settings);
}

Index reserve_fit(const Backend& backend, ProblemShape shape, Settings& settings) {
  const auto budget = static_cast<double>(backend.available_bytes());
  while (settings.options.refit && shape.rows > kLeastRowsBeforeRefit &&
         fit_bytes(shape, settings) > budget) {
    shape.rows = std::max(shape.rows * 7 / 8, kLeastRowsBeforeRefit);
  }
  if (may_limit_centers(settings)) {
    for (Index capacity = subspace_capacity(settings, shape);
         capacity > settings.atoms_per_step && fit_bytes(shape, settings) > budget;) {
      capacity = std::max(capacity * 7 / 8, settings.atoms_per_step);
      settings.max_centers = capacity;
    }
  }
  backend.require_bytes(fit_bytes(shape, settings), "this fit");
  // A matrix that was asked for is refused now, and not after the pilots. Single precision is the best case.
  const Index fewest = shape.rows - rows_to_hold_out(shape.rows);
  choose_storage(backend, {fewest, shape.features, shape.outputs, shape.given_centers, 0}, settings,
                 /*can_screen=*/true);
  return shape.rows;
}

Storage choose_storage(const Backend& backend, const ProblemShape& shape, const Settings& settings,
                       bool can_screen) {
  if (settings.options.candidates) return Storage::recomputed;
  const double others = pass_bytes(shape, settings);
  const double in_double = buffer_bytes<double>(shape.rows, shape.atoms());
  const double in_single = buffer_bytes<float>(shape.rows, shape.atoms());

  if (Storage storage = settings.options.storage; storage != Storage::automatic) {
    if (storage == Storage::recomputed) return storage;
    if (!can_screen) storage = Storage::stored_double;
    backend.require_bytes(others + (storage == Storage::stored_single ? in_single : in_double),
                          "this fit with a stored kernel matrix");
    return storage;
  }

  const BackendTraits& traits = backend.traits();
  const double room = static_cast<double>(backend.available_bytes()) - others;
  if (in_double <= std::min(room, static_cast<double>(traits.cache_bytes))) return Storage::stored_double;

  // Per entry, in single-precision operations. Double has half of the lanes and a longer exponential.
  const auto features = static_cast<double>(shape.features);
  const double compute = (can_screen ? features + 8 : 2 * (features + 14)) / (shape.given_centers ? 1 : 2);
  const double read = traits.operations_per_byte * (can_screen ? 4 : 8);
  if (read >= compute || (can_screen ? in_single : in_double) > room) return Storage::recomputed;
  return can_screen ? Storage::stored_single : Storage::stored_double;
}

}  // namespace greedy
