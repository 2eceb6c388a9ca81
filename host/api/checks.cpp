#include "api/checks.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"

namespace greedy {
namespace {

void check_memory(Backend& backend, View view, std::string_view name) {
  if (view.memory == Memory::device && view.rows > 0 && view.columns > 0 && !backend.can_access(view.data)) {
    throw DataError(fmt::format("{} is marked as device memory, but is not on the context's GPU", name));
  }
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

void check_kernel(const Kernel& kernel) {
  if (kernel.gamma && !(*kernel.gamma >= 1e-300 && *kernel.gamma <= 1e300)) {
    throw SettingError(fmt::format("gamma must be positive, from 1e-300 to 1e300, not {}", *kernel.gamma));
  }
  if (kernel.family != KernelFamily::polynomial) {
    if (kernel.degree != 0 || kernel.offset != 0) {
      throw SettingError("degree and offset apply only to the polynomial kernel");
    }
  } else if (kernel.degree < 1) {
    throw SettingError(
        fmt::format("the polynomial kernel's degree must be at least 1, not {}", kernel.degree));
  } else if (!std::isfinite(kernel.offset)) {
    throw SettingError(fmt::format("the polynomial kernel's offset must be finite, not {}", kernel.offset));
  }
}

Buffer<double> import_checked(Backend& backend, View view, std::string_view name, Index first_row,
                              bool allow_infinity) {
  check_memory(backend, view, name);
  Buffer<double> buffer = import_view(backend, view);
  const reductions::FindBadValue find{buffer, view.rows, view.columns, allow_infinity};
  if (const auto from_end = static_cast<Index>(backend.reduce(view.rows, find).largest); from_end > 0) {
    const Index position = view.rows * view.columns - from_end;
    const Index row = position / view.columns;
    const Index column = position % view.columns;
    const double value = download(backend, buffer.column(column).row_range(row, 1))[0];
    throw DataError(fmt::format("{} has {} at row {}, column {} (counted from 0)", name,
                                std::isnan(value) ? "NaN" : "an infinity", first_row + row, column));
  }
  return buffer;
}

}  // namespace greedy
