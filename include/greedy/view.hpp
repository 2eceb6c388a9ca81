#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <type_traits>

namespace greedy {

using Index = std::int64_t;

enum class Memory { host, device };
enum class Scalar { float32, float64 };

template <class T>
concept Real = std::same_as<std::remove_const_t<T>, float> || std::same_as<std::remove_const_t<T>, double>;

/// A matrix of float or double that someone else owns, in host or CUDA memory. Element (i, j) is at
/// `data[i * row_stride + j * column_stride]`; strides count elements and may be negative.
/// Use it through `View` and `MutableView`.
template <class Void>
struct BasicView {
  Void* data = nullptr;
  Scalar scalar = Scalar::float64;
  Index rows = 0;
  Index columns = 0;
  Index row_stride = 1;
  Index column_stride = 1;
  Memory memory = Memory::host;

  BasicView() = default;

  template <Real T>
    requires std::convertible_to<T*, Void*>
  BasicView(T* first, Index row_count, Index column_count, Index row_step, Index column_step,
            Memory where = Memory::host)
      : data(first),
        scalar(sizeof(T) == sizeof(float) ? Scalar::float32 : Scalar::float64),
        rows(row_count),
        columns(column_count),
        row_stride(row_step),
        column_stride(column_step),
        memory(where) {}

  /// A `std::vector`, `std::array` or `std::span` is one column in host memory.
  template <std::ranges::contiguous_range Range>
    requires std::ranges::borrowed_range<Range> && Real<std::ranges::range_value_t<Range>>
  BasicView(Range&& values) : BasicView(std::ranges::data(values), std::ranges::ssize(values), 1, 1, 1) {}

  /// A writable view is also a readable one.
  template <std::same_as<void> Writable>
    requires std::is_const_v<Void>
  BasicView(const BasicView<Writable>& other)
      : data(other.data),
        scalar(other.scalar),
        rows(other.rows),
        columns(other.columns),
        row_stride(other.row_stride),
        column_stride(other.column_stride),
        memory(other.memory) {}

  [[nodiscard]] Index element_size() const { return scalar == Scalar::float32 ? 4 : 8; }

  [[nodiscard]] BasicView transposed() const {
    BasicView result = *this;
    result.rows = columns;
    result.columns = rows;
    result.row_stride = column_stride;
    result.column_stride = row_stride;
    return result;
  }

  /// `count` rows, starting at row `first`.
  [[nodiscard]] BasicView row_range(Index first, Index count) const {
    using Byte = std::conditional_t<std::is_const_v<Void>, const char, char>;
    BasicView result = *this;
    result.data = static_cast<Byte*>(data) + first * row_stride * element_size();
    result.rows = count;
    return result;
  }

  /// `count` columns, starting at column `first`.
  [[nodiscard]] BasicView column_range(Index first, Index count) const {
    return transposed().row_range(first, count).transposed();
  }

  bool operator==(const BasicView&) const = default;
};

using View = BasicView<const void>;
using MutableView = BasicView<void>;

template <Real T>
using ViewOf = std::conditional_t<std::is_const_v<T>, View, MutableView>;

/// A dense matrix stored row by row, as C arrays and NumPy store them.
template <Real T>
ViewOf<T> row_major(T* data, Index rows, Index columns, Memory memory = Memory::host) {
  return {data, rows, columns, columns, 1, memory};
}

/// A dense matrix stored column by column, as Eigen and BLAS store them.
template <Real T>
ViewOf<T> column_major(T* data, Index rows, Index columns, Memory memory = Memory::host) {
  return {data, rows, columns, 1, rows, memory};
}

}  // namespace greedy
