#pragma once

#include "forward/candidate.hpp"
#include "forward/workbench.hpp"

namespace greedy {

/// Keeps the kernel and centers of a least-squares fit to the labels, and replaces its coefficients and its
/// ridge with those of kernel logistic regression on all rows.
void fit_log_odds(const Workbench& bench, Candidate& model);

}  // namespace greedy
