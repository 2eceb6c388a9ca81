// The checks that every entry point shares. Each throws with the argument's name and what is wrong.
#pragma once

#include <string_view>

#include "backend/buffer.hpp"
#include "greedy/fit.hpp"

namespace greedy {

/// A size that `check_shape` accepts whatever it is.
inline constexpr Index kAnySize = -1;

void check_shape(View view, std::string_view name, Index rows, Index columns);

/// Also checks that no two of its entries share an address.
void check_output(Backend& backend, MutableView out, Index rows, Index columns);

// These throw `SettingError`. A setting without a value passes.
void require(bool condition, const char* message);
void check_count(const char* name, std::optional<Index> count);
void check_range(const char* name, std::optional<double> value, const char* range, bool (*within)(double));
void check_weakness(double weakness);
void check_pursuit_ranges(std::optional<double> tolerance, double cutoff, const Weakness& weakness);
void check_kernel(const Kernel& kernel, Index features);

/// For what stays on the host whatever the device, and so is outside the budget. Throws `MemoryError`.
void require_host_bytes(double bytes, std::string_view purpose);

/// Refuses NaN, and magnitudes above `limit`. `first_row` is the view's position in what the caller passed.
void check_values(Backend& backend, View view, std::string_view name, double limit, Index first_row = 0);

/// Copies a view to the backend, in double, refusing NaN and infinity.
Buffer<double> import_checked(Backend& backend, View view, std::string_view name, Index first_row = 0);

}  // namespace greedy
