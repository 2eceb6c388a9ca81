#pragma once

#include "greedy/sparse.hpp"

namespace greedy {

/// `SparseOptions` after they have been checked, with their defaults filled in.
struct SparseSettings {
  SparseOptions options;
  SparseMethod method;
  Index atoms_per_step;  ///< No more than there are atoms.
  Index max_iterations;
};

}  // namespace greedy
