#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "greedy/context.hpp"
#include "greedy/kernel.hpp"
#include "greedy/model.hpp"
#include "greedy/view.hpp"

namespace greedy {

enum class Method { rpsgla, rpgla, osgla };

/// How the kernel matrix is kept between sweeps. It changes speed and memory, not the atoms chosen.
enum class Storage {
  automatic,      ///< The fastest that fits the memory budget.
  stored_double,  ///< 8 bytes an entry.
  stored_single,  ///< 4 bytes an entry; close calls are scored again in double.
  recomputed,     ///< Never stored.
};

enum class StopReason {
  iteration_limit,
  center_limit,
  tolerance,   ///< The relative residual reached `tolerance`, or vanished.
  max_error,   ///< No training row is off by more than `max_error`.
  stagnation,  ///< The residual stopped falling.
  validation,  ///< The validation error stopped falling.
  exhausted,   ///< No atom is left that could help.
  paper_rule,
  cancelled,
};

/// The paper's t in (0, 1]: the weakest chosen atom scores at least t times the best one left out.
/// A sequence gives one value per iteration, and its last value then repeats.
struct Weakness {
  std::vector<double> values;

  Weakness(double constant = 1) : values{constant} {}
  Weakness(std::initializer_list<double> sequence) : values(sequence) {}
  Weakness(std::vector<double> sequence) : values(std::move(sequence)) {}
};

/// The state after one iteration. Errors are in the target's units.
struct Iteration {
  Index number = 0;  ///< Counted from 1.
  Index centers = 0;
  double train_rmse = 0;  ///< On the rows being fitted, before truncation.
  std::optional<double> validation_rmse{};
  double seconds = 0;  ///< Since `fit` was called.
};

struct Progress {
  Iteration iteration;
  Index max_iterations;
  int pass;    ///< Counted from 1. A fit that chooses gamma runs the loop several times.
  int passes;  ///< At most this many.
};

struct ValidationSet {
  View x;
  View y;
};

/// The settings of the greedy learning algorithms; use it as `Rpsgla`, `Rpgla` or `Osgla`.
/// The library chooses whatever is left unset, and reports it in the summary.
template <Method kMethod>
struct PursuitOptions {
  Kernel kernel{};
  /// Multiplies the library's own choice of gamma. An error if the kernel has a gamma.
  std::optional<double> relative_gamma{};
  /// The paper's s. Default 32; RPGLA takes only 1.
  std::optional<Index> atoms_per_step{};
  /// Run this many iterations, unless the residual vanishes, the atoms run out or another stated limit
  /// is met. Default: at most 300, and without a stated goal the best iterate on validation rows.
  std::optional<Index> max_iterations{};
  std::optional<Index> max_centers{};
  /// Stop at |residual| <= tolerance * |y - intercept|.
  std::optional<double> tolerance{};
  /// Stop when no training row is off by more than this.
  std::optional<double> max_error{};
  /// The paper's T: from this iteration on, stop when |y - f|^2 + |c|_1 <= |y|^2.
  std::optional<Index> paper_rule_from{};
  /// The candidate centers, one per row. Default: the distinct training rows.
  std::optional<View> centers{};
  /// Rows on which to choose gamma and when to stop. Default: held out from the training rows if needed.
  std::optional<ValidationSet> validation{};
  /// Below 1, close calls are left to single precision. The default gives the exact top s.
  Weakness weakness{};
  /// Score only this many rows per step, drawn in proportion to their squared residual. A step then costs
  /// rows x candidates instead of rows x rows, no weakness is certified, and `max_centers` defaults to 2048.
  std::optional<Index> candidates{};
  /// Projections drop singular values under this fraction of the largest. At least 1e-7.
  double cutoff = 1e-6;
  bool fit_intercept = true;
  /// Truncate predictions to intercept +- `clip_bound`.
  bool clip = true;
  /// The paper's M. Default: the largest |y - intercept|.
  std::optional<double> clip_bound{};
  Storage storage = Storage::automatic;
  std::uint64_t seed = 0;
  /// Called after every iteration. Return false to cancel: `fit` then returns its model so far.
  std::function<bool(const Progress&)> progress{};

  /// The same settings for another method.
  template <Method kOther>
  [[nodiscard]] PursuitOptions<kOther> as() const {
    return {kernel,    relative_gamma,  atoms_per_step, max_iterations, max_centers, tolerance,
            max_error, paper_rule_from, centers,        validation,     weakness,    candidates,
            cutoff,    fit_intercept,   clip,           clip_bound,     storage,     seed,
            progress};
  }
};

/// Rescaled pure super greedy learning: add the projection of the residual on s atoms, then rescale.
using Rpsgla = PursuitOptions<Method::rpsgla>;
/// Rescaled pure greedy learning: RPSGLA with one atom per step.
using Rpgla = PursuitOptions<Method::rpgla>;
/// Orthogonal super greedy learning: project the target on all atoms chosen so far.
using Osgla = PursuitOptions<Method::osgla>;

using FitOptions = std::variant<Rpsgla, Rpgla, Osgla>;

struct Summary {
  Method method = Method::rpsgla;
  Device device = Device::cpu;
  std::string device_reason{};
  Storage storage = Storage::recomputed;
  StopReason stop_reason = StopReason::iteration_limit;
  Index atoms_per_step = 0;
  Index max_iterations = 0;
  std::optional<Index> max_centers{};
  Index held_out_rows = 0;  ///< Training rows that the returned model was validated on and not fitted to.
  Index iterations = 0;     ///< Of the returned model. The history goes on past a validation optimum.
  Index double_sweeps = 0;  ///< Iterations that scored every atom in double precision.
  double train_rmse = 0;    ///< Of the returned model, on all of x.
  double fit_seconds = 0;
  double tuning_seconds = 0;  ///< The part of `fit_seconds` that went into passes before the last.
  /// For each center of the model, its row in x, or in `centers` if those were given.
  std::vector<Index> center_indices{};
  std::vector<Iteration> history{};
};

struct FitResult {
  Model model;
  Summary summary;
};

/// Fits y (rows x 1) as a sparse kernel expansion in x (rows x features). Either may be in host or device
/// memory. The same input, seed, backend, threads and budget give the same bits.
GREEDY_API FitResult fit(Context& context, View x, View y, const FitOptions& options = {});

GREEDY_API const char* name(Method method);
GREEDY_API const char* name(Storage storage);
GREEDY_API const char* name(StopReason reason);
GREEDY_API const char* name(KernelFamily family);

}  // namespace greedy
