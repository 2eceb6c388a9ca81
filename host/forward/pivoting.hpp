// The small, sequential part of a forward step, which runs on the host.
#pragma once

#include <vector>

#include "greedy/view.hpp"

namespace greedy {

/// A pool of atoms, after the chosen ones have been projected out. The matrices are row-major.
struct Pool {
  std::vector<double> gram;     ///< pool x pool. Only its lower triangle is read.
  std::vector<double> moments;  ///< pool x outputs: the atoms' inner products with the residual.
  double floor;  ///< An atom whose squared norm is down to this lies in the span of the others.
};

struct Pivots {
  std::vector<Index> atoms{};
  std::vector<double> factor{};  ///< atoms x pool: the new rows of the Cholesky factor R.
  std::vector<double>
      coordinates{};  ///< atoms x outputs: those of the target along the orthogonalized atoms.
};

enum class Pivoting {
  gain,      ///< The atom that lowers the objective most.
  residual,  ///< The largest moment, which in interpolation is the largest error.
};

/// Up to `count` steps of Cholesky factorization with pivoting.
Pivots choose_pivots(Pool pool, Index count, Pivoting rule);

}  // namespace greedy
