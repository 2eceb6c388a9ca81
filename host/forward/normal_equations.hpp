#pragma once

#include "kernel/scaled_kernel.hpp"
#include "training/sample.hpp"

namespace greedy {

/// Times the total weight. Without it, centers that nearly coincide would ruin a fit.
inline constexpr double kJitter = 1e-12;

/// The normal equations of min |y - K a|^2 + ridge a' Kcc a + jitter |a|^2 on fixed centers. Rows are added a
/// tile at a time, so K is never whole.
///
/// If `precise`, they are those of K R^-1, with R'R = Kcc. That Newton basis takes the root of the condition
/// number.
class NormalEquations {
 public:
  NormalEquations(Backend& backend, ScaledKernel kernel, Matrix<const double> centers, Index outputs,
                  bool precise);

  /// A sign of -1 takes rows out again.
  void add(const Sample& sample, double sign = 1);
  /// The same, for a caller that has already paired the rows with the centers.
  void add(const Sample& sample, const Pairs<double>& embedded, double sign = 1);
  /// The coefficients, as centers x outputs.
  [[nodiscard]] Buffer<double> solve(double ridge);
  /// ridge a' Kcc a + jitter |a|^2 for the last solution of equations that are not precise.
  [[nodiscard]] double penalty(Matrix<const double> coefficients, double ridge) const;

 private:
  Backend* backend_;
  ScaledKernel kernel_;
  Buffer<double> centers_;
  bool precise_;
  Buffer<double> among_centers_;  ///< Kcc, or R if precise.
  Buffer<double> gram_;           ///< Of [K, y], with weighted rows.
  double weight_ = 0;
  double jitter_ = 0;
};

/// The rows of a kernel block that suit the cache, matrix products and the memory budget.
Index tile_rows(const Backend& backend, Index rows, Index columns);

}  // namespace greedy
