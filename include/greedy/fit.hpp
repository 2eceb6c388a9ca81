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
#include "greedy/loss.hpp"
#include "greedy/model.hpp"
#include "greedy/view.hpp"

namespace greedy {

enum class Method { automatic, forward, rpsgla, rpgla, osgla };

/// How the kernel matrix is kept between sweeps. It changes speed and memory, not the atoms chosen.
enum class Storage {
  automatic,      ///< The fastest that fits the memory budget.
  stored_double,  ///< 8 bytes an entry.
  stored_single,  ///< 4 bytes an entry; close calls are scored again in double.
  recomputed,     ///< Never stored.
  stored_half,    ///< 2 bytes for each pair of rows. With given centers or a polynomial, `stored_single`.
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
  atom_limit,  ///< A sparse code has `max_atoms` atoms.
};

/// The paper's t in (0, 1]: the weakest chosen atom scores at least t times the best one left out.
/// A sequence gives one value per iteration, and its last value then repeats.
struct Weakness {
  std::vector<double> values;

  Weakness(double constant = 1) : values{constant} {}
  Weakness(std::initializer_list<double> sequence) : values(sequence) {}
  Weakness(std::vector<double> sequence) : values(std::move(sequence)) {}
};

/// The state after one iteration. Errors are weighted, over all outputs, and in the target's units.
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
  int pass;    ///< Counted from 1. A fit that chooses settings runs several loops.
  int passes;  ///< At most this many, or 0 if that is not known.
};

struct ValidationSet {
  View x;
  View y;
};

/// The settings of a fit; use it as `Auto`, `Forward`, `Rpsgla`, `Rpgla` or `Osgla`. The library chooses
/// whatever is left unset, and reports it in the summary. A setting that the method does not use is an error.
template <Method kMethod>
struct BatchOptions {
  /// Default: `Auto` chooses the family, and the others take the Gaussian. A given width turns off all
  /// scaling and metric learning.
  std::optional<Kernel> kernel{};
  /// Multiplies the library's own choice of gamma. An error if the kernel has a width.
  std::optional<double> relative_gamma{};
  /// `Auto`, `Forward` and a refit minimize sum_i weight_i |y_i - f(x_i)|^2 + ridge |f|^2, in the kernel's
  /// norm. A ridge of 0 interpolates.
  std::optional<double> ridge{};
  /// With another loss, `Rpsgla` and `Rpgla` run the paper's RPSGA(co), and there is no `tolerance` or
  /// `max_error`.
  Loss loss = Loss::squared;
  /// The paper's s. Default 32; RPGLA takes only 1, and `Auto` and `Forward` take more as the model grows.
  std::optional<Index> atoms_per_step{};
  /// Run this many iterations, unless the residual vanishes, the atoms run out or another stated limit
  /// is met. Default: at most 300, and without a stated goal the best iterate on validation rows.
  std::optional<Index> max_iterations{};
  /// `Auto` stops earlier if more centers do not help. For it and `Forward` the default is 2048.
  std::optional<Index> max_centers{};
  /// Stop at |residual| <= tolerance * |y - intercept|, with each output standardized.
  std::optional<double> tolerance{};
  /// Stop when no training row is off by more than this.
  std::optional<double> max_error{};
  /// The paper's T: from this iteration on, stop when |y - f|^2 + |c|_1 <= |y|^2. The paper's methods only.
  std::optional<Index> paper_rule_from{};
  /// The candidate centers, one per row. Default: the distinct training rows. `Auto` and `Forward` use them
  /// all, unless a limit or a goal stops them first.
  std::optional<View> centers{};
  /// One per training row, none negative. A weight of 2 counts a row twice, and 0 leaves it out.
  std::optional<View> weights{};
  /// Rows on which to choose settings and when to stop. Default: held out from the training rows if needed.
  std::optional<ValidationSet> validation{};

  // From here to `cutoff`, and `storage`, are for the paper's methods only.

  /// Below 1, close calls are left to single precision. The default gives the exact top s.
  Weakness weakness{};
  /// Score only this many rows per step, drawn in proportion to their squared residual. A step then costs
  /// rows x candidates instead of rows x rows, no weakness is certified, and `max_centers` defaults to 2048.
  std::optional<Index> candidates{};
  /// In the end, replace the coefficients with the ridge solution on the chosen centers.
  bool refit = false;
  /// Projections drop singular values under this fraction of the largest. At least 1e-7.
  double cutoff = 1e-6;

  bool fit_intercept = true;
  /// The paper's methods truncate predictions to intercept +- `clip_bound`. `Auto` and `Forward` truncate
  /// them to the range of y if that lowers the validation error, or as the paper does if `clip_bound` is
  /// given.
  bool clip = true;
  /// The paper's M. Default: the largest |y - intercept|.
  std::optional<double> clip_bound{};
  Storage storage = Storage::automatic;
  std::uint64_t seed = 0;
  /// Called after every iteration. Return false to cancel: `fit` then returns its model so far.
  std::function<bool(const Progress&)> progress{};

  /// The same settings for another method.
  template <Method kOther>
  [[nodiscard]] BatchOptions<kOther> as() const {
    return {kernel,         relative_gamma, ridge,         loss,      atoms_per_step,
            max_iterations, max_centers,    tolerance,     max_error, paper_rule_from,
            centers,        weights,        validation,    weakness,  candidates,
            refit,          cutoff,         fit_intercept, clip,      clip_bound,
            storage,        seed,           progress};
  }
};

/// `Forward`, which also learns a metric on the inputs, chooses the kernel's family, and moves its centers.
using Auto = BatchOptions<Method::automatic>;
/// Forward selection of centers for kernel ridge regression.
using Forward = BatchOptions<Method::forward>;
/// Rescaled pure super greedy learning: add the projection of the residual on s atoms, then rescale.
using Rpsgla = BatchOptions<Method::rpsgla>;
/// Rescaled pure greedy learning: RPSGLA with one atom per step.
using Rpgla = BatchOptions<Method::rpgla>;
/// Orthogonal super greedy learning: project the target on all atoms chosen so far.
using Osgla = BatchOptions<Method::osgla>;

using FitOptions = std::variant<Auto, Forward, Rpsgla, Rpgla, Osgla>;

/// In `Summary::center_indices`, a center that `Auto` has moved off its row.
inline constexpr Index kMovedCenter = -1;

struct Summary {
  Method method = Method::automatic;
  Device device = Device::cpu;
  std::string device_reason{};
  Storage storage = Storage::recomputed;
  StopReason stop_reason = StopReason::iteration_limit;
  std::optional<double>
      ridge{};               ///< If it was chosen for several outputs, each refines it in the last solve.
  Index atoms_per_step = 0;  ///< The most that a step took.
  Index max_iterations = 0;
  std::optional<Index> max_centers{};
  Index held_out_rows = 0;     ///< Training rows that the returned model was validated on and not fitted to.
  Index iterations = 0;        ///< Of the returned model. The history goes on past a validation optimum.
  Index double_sweeps = 0;     ///< Iterations that scored every atom in double precision.
  double train_rmse = 0;       ///< Of the returned model, on all of x.
  double train_max_error = 0;  ///< Likewise. For the logistic loss both compare probabilities with 0 and 1.
  std::optional<double> train_log_loss{};  ///< For the logistic loss.
  std::vector<double> huber_thresholds{};  ///< For the Huber loss, one for each output.
  double fit_seconds = 0;
  double tuning_seconds = 0;  ///< The part of `fit_seconds` that went into passes before the last.
  /// For each center of the model, its row in x, its row in `centers` if those were given, or `kMovedCenter`.
  std::vector<Index> center_indices{};
  std::vector<Iteration> history{};  ///< Of the loop that chose the centers.
};

struct FitResult {
  Model model;
  Summary summary;
};

/// Fits y (rows x outputs) as a sparse kernel expansion in x (rows x features). Either may be in host or
/// device memory. The same input, seed, backend, threads and budget give the same bits.
GREEDY_API FitResult fit(Context& context, View x, View y, const FitOptions& options = {});

/// The settings of `refit`, as for `fit`.
struct RefitOptions {
  std::optional<double> ridge{};
  std::optional<View> weights{};
  std::optional<ValidationSet> validation{};
  bool fit_intercept = true;
  bool clip = true;
  std::uint64_t seed = 0;
  Loss loss = Loss::squared;
};

/// Fits new targets on the kernel, metric and centers of `model`, without selecting again. The rows and the
/// number of outputs may differ from those that `model` was fitted on.
GREEDY_API FitResult refit(Context& context, const Model& model, View x, View y,
                           const RefitOptions& options = {});

GREEDY_API const char* name(Method method);
GREEDY_API const char* name(Loss loss);
GREEDY_API const char* name(Storage storage);
GREEDY_API const char* name(StopReason reason);
GREEDY_API const char* name(KernelFamily family);

}  // namespace greedy
