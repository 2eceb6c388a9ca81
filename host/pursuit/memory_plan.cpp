#include "pursuit/memory_plan.hpp"

#include <algorithm>
#include <cmath>

#include "pursuit/selection.hpp"
#include "pursuit/update_rules.hpp"
#include "training/distinct_rows.hpp"

namespace greedy {
namespace {

constexpr Index kLeastRowsBeforeRefit = 4096;

constexpr Index kLeastSweepsToStore = 4;
/// A kernel matrix that takes more memory must also make steps several times as fast.
constexpr double kModestBytes = 1 << 30;
constexpr double kLeastGainOfLargeMatrix = 4;

double matrix_bytes(const ProblemShape& shape, Storage storage) {
  if (storage == Storage::recomputed) return 0;
  if (storage == Storage::stored_half) return KernelTriangle::bytes(shape.rows);
  return storage == Storage::stored_single ? buffer_bytes<float>(shape.rows, shape.atoms())
                                           : buffer_bytes<double>(shape.rows, shape.atoms());
}

/// Per row, in single-precision operations. Double has half of the lanes.
double step_cost(const BackendTraits& traits, const ProblemShape& shape, const Settings& settings,
                 Storage storage, bool can_screen) {
  const auto product = [&](Index atoms, bool symmetric) {
    const ProductCosts costs = product_costs(shape.features, shape.outputs, symmetric);
    return std::min(costs.fused, costs.by_blocks) * static_cast<double>(atoms);
  };
  const double read =
      traits.operations_per_byte * matrix_bytes(shape, storage) / static_cast<double>(shape.rows);
  const auto outputs = static_cast<double>(shape.outputs);
  if (storage == Storage::stored_double) return read + 2 * outputs * static_cast<double>(shape.atoms());

  // The chosen columns, and about as many close calls, each take a pass over the points in double.
  const double points = traits.operations_per_byte * buffer_bytes<double>(shape.features);
  const double exact_columns = 2 * (points + 2 * product(settings.atoms_per_step, /*symmetric=*/false));
  if (storage != Storage::recomputed) return exact_columns + read * outputs;
  return exact_columns + product(shape.atoms(), !shape.given_centers) * (can_screen ? 1 : 2);
}

/// What one run of the loop allocates, short of a stored kernel matrix.
double pass_bytes(const ProblemShape& shape, const Settings& settings) {
  const Index capacity = subspace_capacity(settings, shape);
  const Index points = shape.rows + shape.given_centers.value_or(0) + shape.validation_rows;
  const Index pool =
      std::min(shape.atoms(), std::max(capacity, settings.options.candidates.value_or(
                                                     largest_pool(shape.atoms(), settings.atoms_per_step))));
  const double embedded =
      1.5 * buffer_bytes<double>(points + 4 * pool, shape.features + 1);  // And in single.
  const Index for_loss = settings.options.loss == Loss::squared ? 0 : 4;
  const double vectors =
      buffer_bytes<double>(shape.rows + shape.validation_rows, for_loss + 9 * shape.outputs) +
      buffer_bytes<double>(shape.atoms() + 2 * pool, for_loss + 3 * shape.outputs);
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
  // A matrix that was asked for is refused now, and not after the pilots. Screening is the best case.
  const Index fewest = shape.rows - rows_to_hold_out(shape.rows);
  choose_storage(backend, {fewest, shape.features, shape.outputs, shape.given_centers, 0}, settings,
                 Screening::half);
  return shape.rows;
}

Storage choose_storage(const Backend& backend, const ProblemShape& shape, const Settings& settings,
                       Screening screening) {
  const bool can_screen = screening != Screening::none;
  const Storage wanted = settings.options.storage;
  if (settings.options.candidates || wanted == Storage::recomputed) return Storage::recomputed;

  // The most compact way that serves, and is not more so than the caller wants.
  Storage stored = screening == Screening::half && !shape.given_centers &&
                           is_radial(settings.kernel.family) && wanted != Storage::stored_single
                       ? Storage::stored_half
                       : Storage::stored_single;
  if (!can_screen || wanted == Storage::stored_double) stored = Storage::stored_double;
  const double others = pass_bytes(shape, settings);
  if (wanted != Storage::automatic) {
    backend.require_bytes(others + matrix_bytes(shape, stored), "this fit with a stored kernel matrix");
    return stored;
  }

  const BackendTraits& traits = backend.traits();
  const double room = static_cast<double>(backend.available_bytes()) - others;
  if (matrix_bytes(shape, Storage::stored_double) <= std::min(room, static_cast<double>(traits.cache_bytes)))
    return Storage::stored_double;

  const auto cost = [&](Storage storage) {
    const double needed = matrix_bytes(shape, storage);
    if (needed > room) return HUGE_VAL;
    return step_cost(traits, shape, settings, storage, can_screen) *
           (needed > kModestBytes ? kLeastGainOfLargeMatrix : 1);
  };
  if (settings.max_iterations < kLeastSweepsToStore) return Storage::recomputed;
  return std::ranges::min({Storage::recomputed, stored, Storage::stored_double}, {}, cost);
}

}  // namespace greedy
