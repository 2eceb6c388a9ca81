#include "kernel/evaluation.hpp"

#include <algorithm>

#include "backend/transfer.hpp"

namespace greedy {
namespace {

/// Calls use(first row, first column, values) on blocks of K that fit the cache and the budget.
template <class T, class Use>
void for_each_block(Backend& backend, const Pairs<T>& pairs, Use use) {
  constexpr Index kLeastColumns = 256;
  const Index bytes = std::min(backend.traits().cache_bytes + (1 << 20), backend.available_bytes() / 4);
  const Index entries = std::max<Index>(bytes / kSizeOf<T>, 1);
  const Index height =
      std::clamp<Index>(entries / std::min(kLeastColumns, pairs.z.rows()), 1, pairs.x.rows());
  const Index width = std::min(entries / height, pairs.z.rows());
  const Buffer<T> room(backend, height, width);
  for (Index row = 0; row < pairs.x.rows(); row += height) {
    for (Index column = 0; column < pairs.z.rows(); column += width) {
      backend.check_interrupt();
      const Index rows = std::min(height, pairs.x.rows() - row);
      const Index columns = std::min(width, pairs.z.rows() - column);
      const Matrix<T> values = room.head(rows).column_range(0, columns);
      backend.kernel_block({pairs.form, pairs.x.row_range(row, rows), pairs.z.row_range(column, columns)},
                           values);
      use(row, column, values);
    }
  }
}

}  // namespace

template <class T>
EmbeddedPairs<T>::EmbeddedPairs(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                                Matrix<const double> z) {
  if (kernel.metric.empty()) {
    embed(backend, kernel, x, z);
    return;
  }
  const Buffer<double> x_mapped(backend, x.rows(), kernel.dimensions());
  const Buffer<double> z_mapped(backend, x != z ? z.rows() : 0, kernel.dimensions());
  map_to_coordinates(backend, kernel, x, x_mapped);
  if (x != z) map_to_coordinates(backend, kernel, z, z_mapped);
  embed(backend, ScaledKernel::as_given(kernel.kernel, kernel.dimensions()), x_mapped,
        x != z ? z_mapped : x_mapped);
}

template <class T>
void EmbeddedPairs<T>::embed(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                             Matrix<const double> z) {
  const Embedding embedding(backend, kernel, z, {x});
  z_ = embedding.embed<T>(z);
  if (x != z) x_ = embedding.embed<T>(x);
  pairs_ = {embedding.form(), x != z ? x_ : z_, z_};
}

template class EmbeddedPairs<float>;
template class EmbeddedPairs<double>;

template <class T>
void evaluate_matrix(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                     Matrix<const double> z, MutableView out) {
  const EmbeddedPairs<T> embedded(backend, kernel, x, z);
  Pairs<T> pairs = embedded.pairs();
  if (out.column_stride == 1 && out.columns > 1) {
    pairs = pairs.transposed();
    out = out.transposed();
  }
  if (out.memory == backend.traits().memory && out.element_size() == kSizeOf<T> && out.row_stride == 1) {
    return backend.kernel_block(pairs, {static_cast<T*>(out.data), out.rows, out.columns, out.column_stride});
  }
  for_each_block(backend, pairs, [&](Index row, Index column, Matrix<T> values) {
    copy(backend, view_of(backend, values),
         out.row_range(row, values.rows()).column_range(column, values.columns()));
  });
}

template <class T>
void evaluate_product(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                      Matrix<const double> z, Matrix<const double> v, Matrix<double> out) {
  if (z.rows() == 0) return fill(backend, out, 0);
  const EmbeddedPairs<T> embedded(backend, kernel, x, z);
  const Pairs<T>& pairs = embedded.pairs();

  // For a few columns, evaluating the kernel again is cheaper than writing it to memory for a GEMM.
  if (v.columns() <= (pairs.symmetric() ? 4 : 2)) {
    for (Index j = 0; j < v.columns(); ++j) {
      backend.kernel_product(pairs, Entries::plain, v.column(j), out.column(j));
    }
    return;
  }
  const Buffer<T> weights = import_view<T>(backend, view_of(backend, v));
  const Buffer<T> sums(backend, out.rows(), out.columns());
  for_each_block(backend, pairs, [&](Index row, Index column, Matrix<T> values) {
    backend.multiply(Product<T>{.a = values,
                                .b = weights.row_range(column, values.columns()),
                                .out = sums.row_range(row, values.rows()),
                                .beta = column == 0 ? T{0} : T{1}});
  });
  copy(backend, sums, out);
}

template void evaluate_matrix<float>(Backend&, const ScaledKernel&, Matrix<const double>,
                                     Matrix<const double>, MutableView);
template void evaluate_matrix<double>(Backend&, const ScaledKernel&, Matrix<const double>,
                                      Matrix<const double>, MutableView);
template void evaluate_product<float>(Backend&, const ScaledKernel&, Matrix<const double>,
                                      Matrix<const double>, Matrix<const double>, Matrix<double>);
template void evaluate_product<double>(Backend&, const ScaledKernel&, Matrix<const double>,
                                       Matrix<const double>, Matrix<const double>, Matrix<double>);

}  // namespace greedy
