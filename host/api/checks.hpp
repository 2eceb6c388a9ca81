// The checks that every entry point shares. Each throws with the argument's name and what is wrong.
#pragma once

#include <string_view>

#include "backend/buffer.hpp"
#include "greedy/kernel.hpp"

namespace greedy {

/// A size that `check_shape` accepts whatever it is.
inline constexpr Index kAnySize = -1;

void check_shape(View view, std::string_view name, Index rows, Index columns);

/// Also checks that no two of its entries share an address.
void check_output(Backend& backend, MutableView out, Index rows, Index columns);

void check_kernel(const Kernel& kernel);

/// Copies a view to the backend, in double, refusing NaN and (unless allowed) infinity.
/// `first_row` is the view's position in what the caller passed.
Buffer<double> import_checked(Backend& backend, View view, std::string_view name, Index first_row = 0,
                              bool allow_infinity = false);

}  // namespace greedy
