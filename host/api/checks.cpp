#include "api/checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>

#include "backend/host_backend.hpp"
#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "greedy/fit.hpp"
#include "kernel/scaled_kernel.hpp"

namespace greedy {
namespace {

void check_memory(Backend& backend, View view, std::string_view name) {
  if (view.memory != Memory::device || view.rows == 0 || view.columns == 0) return;
  if (backend.traits().memory != Memory::device) {
    throw DataError(fmt::format("{} is in GPU memory, but the device in use is {}", name,
                                greedy::name(backend.traits().device)));
  }
  if (!backend.can_access(view.data)) {
    throw DataError(fmt::format("{} is marked as device memory, but is not on the context's GPU", name));
  }
}

/// The same entries, in the shapes that are quickest to search. A GPU takes rows side by side, and a CPU each
/// along its length.
std::array<View, 2> quick_cut(View view) {
  constexpr Index kRun = 256;
  if (view.memory == Memory::device) return {view.columns > view.rows ? view.transposed() : view};
  if (view.row_stride == 1 && view.rows > 1) view = view.transposed();
  const Index size = view.rows * view.columns;
  if (size < kRun || view.column_stride != 1 || (view.rows > 1 && view.row_stride != view.columns))
    return {view};
  View flat = view;
  flat.rows = 1;
  flat.columns = size;
  view.rows = size / kRun;
  view.columns = view.row_stride = kRun;
  return {view, flat.column_range(size - kRun, kRun)};
}

}  // namespace

void check_shape(View view, std::string_view name, Index rows, Index columns) {
  if (view.rows < 0 || view.columns < 0) {
    throw DataError(fmt::format("{} has a negative size: {} x {}", name, view.rows, view.columns));
  }
  if (rows != kAnySize && view.rows != rows) {
    throw DataError(fmt::format("{} has {} rows, but needs {}", name, view.rows, rows));
  }
  if (columns != kAnySize && view.columns != columns) {
    throw DataError(fmt::format("{} has {} columns, but needs {}", name, view.columns, columns));
  }
  if (view.data == nullptr && view.rows > 0 && view.columns > 0) {
    throw DataError(fmt::format("{} is a null pointer", name));
  }
}

void check_output(Backend& backend, MutableView out, Index rows, Index columns) {
  check_shape(out, "out", rows, columns);
  check_memory(backend, out, "out");
  if (rows == 0 || columns == 0) return;
  const Index down = std::abs(out.row_stride);
  const Index across = std::abs(out.column_stride);
  const bool columns_apart = (rows == 1 || down > 0) && (columns == 1 || across > down * (rows - 1));
  const bool rows_apart = (columns == 1 || across > 0) && (rows == 1 || down > across * (columns - 1));
  if (!columns_apart && !rows_apart) throw DataError("the strides of out make its entries overlap");
}

void require(bool condition, const char* message) {
  if (!condition) throw SettingError(message);
}

void check_count(const char* name, std::optional<Index> count) {
  constexpr Index kMost = Index{1} << 31;
  if (count && (*count < 1 || *count > kMost)) {
    throw SettingError(fmt::format("{} must be from 1 to {}, not {}", name, kMost, *count));
  }
}

void check_range(const char* name, std::optional<double> value, const char* range, bool (*within)(double)) {
  if (value && !(std::isfinite(*value) && within(*value))) {
    throw SettingError(fmt::format("{} must be {}, not {}", name, range, *value));
  }
}

void check_weakness(double weakness) {
  check_range("weakness", weakness, "in (0, 1]", [](double value) { return value > 0 && value <= 1; });
}

void check_pursuit_ranges(std::optional<double> tolerance, double cutoff, const Weakness& weakness) {
  check_range("tolerance", tolerance, "in [0, 1)", [](double value) { return value >= 0 && value < 1; });
  // Below 1e-7 the Gram matrix's rounding passes for directions, and the residual rises.
  check_range("cutoff", cutoff, "in [1e-7, 1)", [](double value) { return value >= 1e-7 && value < 1; });
  require(!weakness.values.empty(), "weakness needs at least one value");
  for (const double value : weakness.values) check_weakness(value);
}

void require_host_bytes(double bytes, std::string_view purpose) {
  if (bytes < 1 << 26) return;  // Not worth asking the system.
  if (const auto limit = static_cast<double>(default_host_budget()); bytes > limit) {
    throw MemoryError(fmt::format("{} needs {} on the host, but the limit is {}, half of the memory", purpose,
                                  describe_bytes(bytes), describe_bytes(limit)));
  }
}

void check_kernel(const Kernel& kernel, Index features) {
  require_host_bytes(64.0 * static_cast<double>(features), "scaling this many features");
  const Index lengths = std::ssize(kernel.length_scales);
  require(lengths == 0 || !kernel.gamma, "give gamma or length scales, not both");
  if (lengths > 1 && lengths != features) {
    throw SettingError(fmt::format("there are {} length scales for {} features", lengths, features));
  }
  for (const double length : kernel.length_scales) {
    check_range("a length scale", length, "from 1e-150 to 1e150",
                [](double value) { return value >= 1e-150 && value <= 1e150; });
  }
  if (kernel.gamma && !(*kernel.gamma >= 1e-300 && *kernel.gamma <= 1e300)) {
    throw SettingError(fmt::format("gamma must be positive, from 1e-300 to 1e300, not {}", *kernel.gamma));
  }
  if (kernel.family == KernelFamily::polynomial ||
      (kernel.family == KernelFamily::wendland && kernel.degree != 0)) {
    const int least = kernel.family == KernelFamily::polynomial ? 1 : least_wendland_degree(features);
    if (kernel.degree < least) {
      throw SettingError(fmt::format("the {} kernel's degree must be at least {}, not {}",
                                     name(kernel.family), least, kernel.degree));
    }
  } else if (kernel.degree != 0) {
    throw SettingError(fmt::format("the {} kernel has no degree", name(kernel.family)));
  }
  if (is_radial(kernel.family) ? kernel.offset != 0 : !std::isfinite(kernel.offset)) {
    throw SettingError(
        fmt::format("the {} kernel cannot have an offset of {}", name(kernel.family), kernel.offset));
  }
}

void check_values(Backend& backend, View view, std::string_view name, double limit, Index first_row) {
  check_memory(backend, view, name);
  const auto search = [&](View values) {
    const reductions::FindBadValue find{values, values.columns, limit};
    return values.memory == backend.traits().memory ? backend.reduce(values.rows, find)
                                                    : reduce_serially(0, values.rows, find);
  };
  if (std::ranges::all_of(quick_cut(view),
                          [&](View part) { return part.rows == 0 || search(part).largest == 0; }))
    return;

  const Index position = view.rows * view.columns - static_cast<Index>(search(view).largest);
  const Index row = position / view.columns;
  const Index column = position % view.columns;
  double value = 0;
  copy(backend, view.row_range(row, 1).column_range(column, 1), row_major(&value, 1, 1));
  const std::string what =
      std::isnan(value)   ? "NaN"
      : std::isinf(value) ? "an infinity"
                          : fmt::format("{:g}, over the limit of {:.3g} for these settings,", value, limit);
  throw DataError(
      fmt::format("{} has {} at row {}, column {} (counted from 0)", name, what, first_row + row, column));
}

Buffer<double> import_checked(Backend& backend, View view, std::string_view name, Index first_row) {
  check_memory(backend, view, name);
  Buffer<double> buffer = import_view(backend, view);
  check_values(backend, view_of(backend, buffer), name, DBL_MAX, first_row);
  return buffer;
}

}  // namespace greedy
