#include "pursuit/dictionary.hpp"

#include <utility>

namespace greedy {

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

void MatrixDictionary::correlate(Vector<const double> v, Vector<double> out) {
  backend_.sweep(matrix_, v, out);
}

KernelDictionary::KernelDictionary(Backend& backend, const Pairs<double>& pairs)
    : Dictionary(pairs.x.rows(), pairs.z.rows()), backend_(backend), kernel_(backend, pairs) {}

void KernelDictionary::columns(Atoms atoms, Matrix<double> out) {
  backend_.kernel_block(kernel_.pick(atoms), out);
}

void KernelDictionary::squared_norms(Vector<double> out) {
  const Buffer<double> ones(backend_, rows());
  fill(backend_, ones, 1);
  backend_.kernel_product(kernel_.all().transposed(), Entries::squared, ones, out);
}

void KernelDictionary::correlate(Vector<const double> v, Vector<double> out) {
  backend_.kernel_product(kernel_.all().transposed(), Entries::plain, v, out);
}

Screen::Screen(Backend& backend, const Pairs<double>& exact, const Pairs<float>& rounded, RoundingBound bound,
               bool store)
    : backend_(backend), exact_(backend, exact), rounded_(rounded), bound_(bound) {
  if (!store) return;
  stored_ = Buffer<float>(backend, rounded.x.rows(), rounded.z.rows());
  backend.kernel_block(rounded, stored_);
}

void Screen::estimate(Vector<const double> v, Vector<double> out) {
  if (stored_.rows() > 0) return backend_.sweep(stored_, v, out);
  backend_.kernel_product(rounded_.transposed(), Entries::plain, v, out);
}

void Screen::rescore(Atoms atoms, Vector<const double> v, Vector<double> out) {
  backend_.kernel_product(exact_.pick(atoms).transposed(), Entries::plain, v, out);
}

}  // namespace greedy
