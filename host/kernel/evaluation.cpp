#include "kernel/evaluation.hpp"

#include "backend/transfer.hpp"
#include "kernel/blocks.hpp"

namespace greedy {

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

ProductCosts product_costs(Index features, Index columns, bool symmetric) {
  constexpr double kProfile = 8;
  constexpr double kTripThroughCache = 12;
  const double entry = static_cast<double>(features) + kProfile;
  return {.fused = entry * static_cast<double>(columns) / (symmetric ? 2 : 1),
          .by_blocks = entry + kTripThroughCache + static_cast<double>(columns)};
}

template <class T>
void multiply_by_kernel(Backend& backend, const Pairs<T>& pairs, Matrix<const double> v, Matrix<double> out) {
  if (const ProductCosts costs = product_costs(pairs.features(), v.columns(), pairs.symmetric());
      costs.fused <= costs.by_blocks) {
    for (Index j = 0; j < v.columns(); ++j) {
      backend.kernel_product(pairs, Entries::plain, v.column(j), out.column(j));
    }
    return;
  }
  const Buffer<T> weights = import_view<T>(backend, view_of(backend, v));
  Scratch<T> room(backend);
  fill(backend, out, 0);
  for_each_block(backend, pairs, [&](Index row, Index column, Matrix<T> values) {
    const Matrix<T> terms = room.shape(values.rows(), out.columns());
    backend.multiply(Product<T>{values, weights.row_range(column, values.columns()), terms});
    backend.for_each(terms.rows(), terms.columns(),
                     maps::Accumulate<T>{terms, out.row_range(row, terms.rows())});
  });
}

template <class T>
void evaluate_product(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                      Matrix<const double> z, Matrix<const double> v, Matrix<double> out) {
  if (z.rows() == 0) return fill(backend, out, 0);
  multiply_by_kernel(backend, EmbeddedPairs<T>(backend, kernel, x, z).pairs(), v, out);
}

template void multiply_by_kernel(Backend&, const Pairs<float>&, Matrix<const double>, Matrix<double>);
template void multiply_by_kernel(Backend&, const Pairs<double>&, Matrix<const double>, Matrix<double>);
template void evaluate_matrix<float>(Backend&, const ScaledKernel&, Matrix<const double>,
                                     Matrix<const double>, MutableView);
template void evaluate_matrix<double>(Backend&, const ScaledKernel&, Matrix<const double>,
                                      Matrix<const double>, MutableView);
template void evaluate_product<float>(Backend&, const ScaledKernel&, Matrix<const double>,
                                      Matrix<const double>, Matrix<const double>, Matrix<double>);
template void evaluate_product<double>(Backend&, const ScaledKernel&, Matrix<const double>,
                                       Matrix<const double>, Matrix<const double>, Matrix<double>);

}  // namespace greedy
