#include "pursuit/dictionary.hpp"

#include <utility>

#include "training/sample.hpp"

namespace greedy {

Matrix<const double> RowWeights::times(Matrix<const double> v) {
  if (roots_.rows() == 0) return v;
  const Matrix<double> product = room_.shape(v.rows(), v.columns());
  copy(backend_, v, product);
  apply(product);
  return product;
}

void RowWeights::apply(Matrix<double> values) const { weigh_rows(backend_, roots_, values); }

Buffer<double> RowWeights::squares(Index rows) const {
  Buffer<double> weights = filled(backend_, 1, rows);
  apply(weights);
  apply(weights);
  return weights;
}

MatrixDictionary::MatrixDictionary(Backend& backend, Buffer<double> matrix)
    : Dictionary(matrix.rows(), matrix.columns()),
      backend_(backend),
      matrix_(std::move(matrix)),
      indices_(backend) {}

void MatrixDictionary::columns(Atoms atoms, Matrix<double> out) {
  backend_.for_each(rows(), out.columns(),
                    maps::GatherColumns{matrix_, upload(backend_, atoms, indices_), out});
}

void MatrixDictionary::squared_norms(Vector<double> out) { backend_.squared_column_norms(matrix_, out); }

void MatrixDictionary::correlate(Matrix<const double> v, Matrix<double> out) {
  backend_.correlate(matrix_, v, out);
}

KernelDictionary::KernelDictionary(Backend& backend, const Pairs<double>& pairs,
                                   Vector<const double> root_weights)
    : Dictionary(pairs.x.rows(), pairs.z.rows()),
      backend_(backend),
      kernel_(backend, pairs),
      weights_(backend, root_weights) {}

void KernelDictionary::columns(Atoms atoms, Matrix<double> out) {
  backend_.kernel_block(kernel_.pick(atoms), out);
  weights_.apply(out);
}

void KernelDictionary::squared_norms(Vector<double> out) {
  backend_.kernel_product(kernel_.all().transposed(), Entries::squared, weights_.squares(rows()), out);
}

void KernelDictionary::correlate(Matrix<const double> v, Matrix<double> out) {
  multiply_by_kernel(backend_, kernel_.all().transposed(), weights_.times(v), out);
}

}  // namespace greedy
