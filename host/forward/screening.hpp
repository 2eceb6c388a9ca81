#pragma once

#include <vector>

#include "kernel/scaled_kernel.hpp"
#include "training/sample.hpp"

namespace greedy {

/// The features that clearly correlate with a target: alone, squared, or times another feature. Among
/// hundreds, a kernel of one width sees little but their linear effects. These moments are those of the
/// principal Hessian directions (Li, Journal of the American Statistical Association 87, 1992).
///
/// `standard` scales the features and has no metric. Returns none if their pairs are too many.
std::vector<Index> screen_features(Backend& backend, const Sample& sample, const ScaledKernel& standard);

}  // namespace greedy
