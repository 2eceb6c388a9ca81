// Coefficients for fixed centers, and the choices that need nothing more: the ridge and the width.
#pragma once

#include "forward/candidate.hpp"
#include "forward/workbench.hpp"

namespace greedy {

struct Solution {
  Candidate model;
  NormalEquations equations;
  double error = HUGE_VAL;  ///< The judge's scaled mean square.
  bool truncated = false;   ///< Whether truncation lowered it.
};

/// On the bench's selection rows.
Solution solve_on_selection(const Workbench& bench, Candidate model);

/// These need a judge, and a solution on the selection rows.
void choose_ridge(const Workbench& bench, Solution& solution);
Solution choose_width(const Workbench& bench, Solution solution);

/// Streams in all other rows. Before the held-out ones come last, a free ridge is revised, for each output.
void complete(const Workbench& bench, Solution& solution, bool ridge_is_free);

Candidate solve_on_all_rows(const Workbench& bench, Candidate model);

}  // namespace greedy
