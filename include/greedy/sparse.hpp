// Greedy approximation on an explicit dictionary.
//
// A dictionary has one atom in each column, and signals are columns too. Atoms may have any norm: they are
// normalized inside, and coefficients come back in the caller's scale. A zero atom is never chosen.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "greedy/fit.hpp"

namespace greedy {

/// Each step selects the atoms a with the largest |<r, a>|, where r = y - f, and then updates f.
enum class SparseMethod {
  oga,    ///< Orthogonal: project y on all atoms so far. Also known as orthogonal matching pursuit.
  osga,   ///< The same with s atoms per step.
  pga,    ///< Pure: f += <r, a> a. Also known as matching pursuit.
  rga,    ///< Relaxed: from step k = 2 on, f = (1 - 1 / k) f + (radius / k) sign(<r, a>) a.
  gafr,   ///< Free relaxation: project y on the span of f and a.
  rpga,   ///< Rescaled pure: the pure step, then f *= <y, f> / <f, f>.
  rrga,   ///< Rescaled relaxed, which in a Hilbert space is `rpga`.
  rpsga,  ///< Rescaled pure super: add the projection of r on s atoms, then rescale.
};

inline constexpr std::array kSparseMethods{SparseMethod::oga,  SparseMethod::osga, SparseMethod::pga,
                                           SparseMethod::rga,  SparseMethod::gafr, SparseMethod::rpga,
                                           SparseMethod::rrga, SparseMethod::rpsga};

struct SparseOptions {
  /// Default: `oga`, and for `sparse_minimize` `rpsga`.
  std::optional<SparseMethod> method{};
  /// The paper's s, for `osga` and `rpsga`. Default 4.
  std::optional<Index> atoms_per_step{};
  /// Stop at this many distinct atoms.
  std::optional<Index> max_atoms{};
  /// Default 1000, or no limit for `oga` and `osga`, which run out of atoms.
  std::optional<Index> max_iterations{};
  /// Stop at |r| <= tolerance * |y|.
  double tolerance = 0;
  /// `rga` needs it: at least the least 1-norm of coefficients, on normalized atoms, that give the signal.
  std::optional<double> radius{};
  /// Below 1, `sparse_code` takes an atom again if it scores t times as much as a new one, which keeps the
  /// support small. Otherwise selection is exact, and so meets every t.
  Weakness weakness{};
  /// An atom is left out of a projection if it would bring in a singular value under about this. At least
  /// 1e-7.
  double cutoff = 1e-6;
};

struct SparseCode {
  std::vector<Index> support{};        ///< Distinct atoms, in the order in which they were first chosen.
  std::vector<double> coefficients{};  ///< One for each of them.
  /// |y|, and then |r| after each iteration. For `sparse_minimize`, the norms of the gradient.
  std::vector<double> residual_norms{};
  StopReason stop_reason = StopReason::iteration_limit;

  [[nodiscard]] Index iterations() const { return std::ssize(residual_norms) - 1; }
};

/// Codes each column of `signals` (rows x count) on `dictionary` (rows x atoms). Either may be in host or
/// device memory. Many signals in one call are far faster than one by one, and give the same codes up to
/// rounding.
GREEDY_API std::vector<SparseCode> sparse_code(Context& context, View dictionary, View signals,
                                               const SparseOptions& options = {});

/// Returns a convex function's value at `point`, and writes its gradient. Both spans are in host memory.
/// Outside its domain, which must contain the origin, it returns infinity. Exceptions pass through.
using ConvexObjective = std::function<double(std::span<const double> point, std::span<double> gradient)>;

struct SparseMinimum : SparseCode {
  std::vector<double> objectives{};  ///< At the origin, and then after each iteration. They never rise.
};

/// RPSGA(co): minimizes `objective` over sparse combinations of the atoms. The method is `rpsga` or `rpga`,
/// with the negative gradient in the place of the residual.
GREEDY_API SparseMinimum sparse_minimize(Context& context, View dictionary, const ConvexObjective& objective,
                                         const SparseOptions& options = {});

/// mu: the largest |<a, b>| between two normalized atoms, unless one is the negative of the other.
GREEDY_API double coherence(Context& context, View dictionary);

/// The largest s for which the paper's Theorem 6 holds: s <= 1 / (2 mu) + 3 / 2, with mu (s - 1) < 1.
GREEDY_API Index admissible_atoms_per_step(double coherence);

/// The theorem's C(s, mu, t). After k steps of `rpsga`, |r| <= C |c|_1 / sqrt(s (k + 1)) for any coefficients
/// c, on normalized atoms, that give the signal. Throws `SettingError` unless s is admissible.
GREEDY_API double error_constant(Index atoms_per_step, double coherence, double weakness = 1);

GREEDY_API const char* name(SparseMethod method);

}  // namespace greedy
