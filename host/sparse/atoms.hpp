#pragma once

#include <vector>

#include "backend/buffer.hpp"
#include "greedy/sparse.hpp"

namespace greedy {

/// Columns of unit norm, or zero, and the norms that they had.
struct UnitColumns {
  /// Throws `DataError` if a norm overflows.
  UnitColumns(Backend& backend, Buffer<double> columns);

  /// Takes coefficients on these columns, for a signal that was divided by `signal_norm`, to the caller's
  /// scale.
  void restore_scale(SparseCode& code, double signal_norm) const;

  Buffer<double> values;
  Buffer<double> norms;
  std::vector<double> host_norms;
};

double largest_overlap(Backend& backend, const UnitColumns& atoms);

}  // namespace greedy
