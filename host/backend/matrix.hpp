#pragma once

#include <concepts>
#include <type_traits>

#include "backend/portable.hpp"

namespace greedy {

template <class T>
struct Elements;

/// A column-major matrix in a backend's memory. It can be sliced and handed to that backend, but not read:
/// the memory may be on a GPU.
template <class T>
class Matrix {
 public:
  Matrix() = default;
  Matrix(T* data, Index rows, Index columns, Index stride)
      : data_(data), rows_(rows), columns_(columns), stride_(stride) {}

  template <class Writable>
    requires std::same_as<const Writable, T>
  Matrix(const Matrix<Writable>& other) : Matrix(other.data_, other.rows_, other.columns_, other.stride_) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }

  [[nodiscard]] Matrix row_range(Index first, Index count) const {
    return {data_ + first, count, columns_, stride_};
  }
  [[nodiscard]] Matrix column_range(Index first, Index count) const {
    return {data_ + first * stride_, rows_, count, stride_};
  }
  [[nodiscard]] Matrix column(Index index) const { return column_range(index, 1); }
  [[nodiscard]] Matrix head(Index count) const { return row_range(0, count); }
  [[nodiscard]] Matrix corner(Index size) const { return head(size).column_range(0, size); }

  bool operator==(const Matrix&) const = default;

 private:
  template <class>
  friend class Matrix;
  template <class>
  friend struct Elements;

  T* data_ = nullptr;
  Index rows_ = 0;
  Index columns_ = 0;
  Index stride_ = 0;
};

/// A matrix of one column.
template <class T>
using Vector = Matrix<T>;

/// The entries of a matrix, for code that runs where they live: backends and elementwise functors.
template <class T>
struct Elements {
  T* data;
  Index stride;

  template <class U>
    requires std::convertible_to<U*, T*>
  Elements(const Matrix<U>& matrix) : data(matrix.data_), stride(matrix.stride_) {}

  template <class Writable>
    requires std::same_as<const Writable, T>
  GREEDY_SHARED Elements(const Elements<Writable>& other) : data(other.data), stride(other.stride) {}

  [[nodiscard]] GREEDY_SHARED Elements from_column(Index column) const {
    Elements rest = *this;
    rest.data += column * stride;
    return rest;
  }

  GREEDY_SHARED T& operator[](Index row) const { return data[row]; }
  GREEDY_SHARED T& operator()(Index row, Index column) const { return data[row + column * stride]; }
};

template <class T>
Elements(const Matrix<T>&) -> Elements<T>;

}  // namespace greedy
