// Moving data into, out of and within a backend's memory.
#pragma once

#include <span>
#include <vector>

#include "backend/buffer.hpp"

namespace greedy {

template <Real T>
ViewOf<T> view_of(const Backend& backend, const Matrix<T>& matrix) {
  const Elements elements(matrix);
  return {elements.data, matrix.rows(), matrix.columns(), 1, elements.stride, backend.traits().memory};
}

/// Copies between any two layouts and precisions. Each side is in host memory or in the backend's.
void copy(Backend& backend, View from, MutableView to);

template <Real From, Real To>
void copy(Backend& backend, const Matrix<From>& from, const Matrix<To>& to) {
  copy(backend, view_of(backend, from), view_of(backend, to));
}

template <class T = double>
Buffer<T> import_view(Backend& backend, View from) {
  Buffer<T> buffer(backend, from.rows, from.columns);
  copy(backend, from, view_of(backend, buffer));
  return buffer;
}

inline Buffer<double> clone(Backend& backend, Matrix<const double> matrix) {
  return import_view(backend, view_of(backend, matrix));
}

/// Copies the listed rows of a view, which is in host memory or in the backend's.
void import_picked(Backend& backend, View from, std::span<const Index> rows, Matrix<double> to);

/// A matrix from its entries, row by row.
inline Buffer<double> import_rows(Backend& backend, std::span<const double> values, Index columns) {
  return import_view(backend, row_major(values.data(), std::ssize(values) / columns, columns));
}

/// The entries of a matrix, row by row.
std::vector<double> download_rows(Backend& backend, Matrix<const double> matrix);
/// The same for the listed rows.
std::vector<double> download_picked(Backend& backend, Matrix<const double> matrix,
                                    std::span<const Index> rows);

template <class T>
std::vector<std::remove_const_t<T>> download(Backend& backend, const Vector<T>& vector) {
  std::vector<std::remove_const_t<T>> values(vector.rows());
  backend.download(Elements(vector).data, values.data(), vector.rows() * kSizeOf<T>);
  return values;
}

template <class T>
Vector<T> upload(Backend& backend, std::span<const std::type_identity_t<T>> values, Scratch<T>& room) {
  const Vector<T> vector = room.shape(std::ssize(values));
  backend.upload(values.data(), Elements(vector).data, vector.rows() * kSizeOf<T>);
  return vector;
}

inline void fill(Backend& backend, Matrix<double> matrix, double value) {
  backend.for_each(matrix.rows(), matrix.columns(), maps::Fill{matrix, value});
}

inline Buffer<double> filled(Backend& backend, double value, Index rows, Index columns = 1) {
  Buffer<double> buffer(backend, rows, columns);
  fill(backend, buffer, value);
  return buffer;
}

inline Buffer<double> zeros(Backend& backend, Index rows, Index columns = 1) {
  return filled(backend, 0, rows, columns);
}

/// The rows of `from` that `rows` lists, written to `out`, which is returned.
template <class T>
Matrix<T> gather_rows(Backend& backend, std::type_identity_t<Matrix<const T>> from, Vector<const Index> rows,
                      const Matrix<T>& out) {
  backend.for_each(out.rows(), out.columns(), maps::GatherRows<T>{from, rows, out});
  return out;
}

}  // namespace greedy
