// The building blocks of a fit, for callers with algorithms of their own.
//
// Points are rows. The kernel's width must be set. Arithmetic is in single precision if every view is
// float, and in double otherwise. An output must not overlap an input.
#pragma once

#include <vector>

#include "greedy/context.hpp"
#include "greedy/kernel.hpp"
#include "greedy/view.hpp"

namespace greedy {

/// out[i, j] = kernel(x[i], z[j]), for x of m x d, z of n x d and out of m x n.
GREEDY_API void kernel_matrix(Context& context, const Kernel& kernel, View x, View z, MutableView out);

/// out = kernel_matrix(x, z) * v without storing the matrix, for v of n x c and out of m x c.
/// Pass the same view as x and z to have each symmetric pair evaluated once.
GREEDY_API void kernel_product(Context& context, const Kernel& kernel, View x, View z, View v,
                               MutableView out);

/// The positions of the `count` largest entries of one column, largest first, ties to the lowest position.
/// Returns them all if there are fewer. Infinities are ranked; NaN is an error.
GREEDY_API std::vector<Index> top_indices(Context& context, View scores, Index count);

}  // namespace greedy
