// What cuBLAS and cuSOLVER require of their arguments.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "emulator/device_memory.hpp"
#include "emulator/emulator.hpp"

namespace emulator {

inline void require(bool condition, const char* rule) {
  if (!condition) fault(std::string("library contract: ") + rule);
}

/// A column-major matrix argument, checked, with its sizes as LAPACK takes them.
template <class T>
struct DeviceMatrix {
  T* data;
  int rows;
  int columns;
  int stride;

  DeviceMatrix(T* first, std::int64_t row_count, std::int64_t column_count, std::int64_t leading)
      : data(first),
        rows(static_cast<int>(row_count)),
        columns(static_cast<int>(column_count)),
        stride(static_cast<int>(leading)) {
    require(rows > 0 && columns > 0, "the backend must not pass empty matrices");
    require(leading >= row_count, "the leading dimension must be at least the number of rows");
    require(on_device(data, (leading * (column_count - 1) + row_count) * sizeof(T)),
            "a matrix must lie wholly in device memory");
  }

  template <class U>
  [[nodiscard]] bool overlaps(const DeviceMatrix<U>& other) const {
    for (int j = 0; j < columns; ++j) {
      for (int k = 0; k < other.columns; ++k) {
        const T* mine = data + std::int64_t{j} * stride;
        const T* theirs = other.data + std::int64_t{k} * other.stride;
        if (mine < theirs + other.rows && theirs < mine + rows) return true;
      }
    }
    return false;
  }
};

/// Read at the time of the call, as the default pointer mode has it.
template <class T>
T host_scalar(const T* scalar) {
  require(!on_device(scalar), "scalars must be in host memory");
  return *scalar;
}

}  // namespace emulator
