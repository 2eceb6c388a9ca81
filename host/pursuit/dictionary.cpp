#include "pursuit/dictionary.hpp"

#include <utility>

namespace greedy {

MatrixDictionary::MatrixDictionary(Backend& backend, Buffer<double> matrix)
    : Dictionary(matrix.rows(), matrix.columns()),
      backend_(backend),
      matrix_(std::move(matrix)),
      indices_(backend),
      picked_(backend) {}

void MatrixDictionary::columns(Atoms atoms, Matrix<double> out) {
  backend_.for_each(rows(), out.columns(),
                    maps::GatherColumns{matrix_, upload(backend_, atoms, indices_), out});
}

void MatrixDictionary::squared_norms(Vector<double> out) {
  backend_.for_each(size(), 1, maps::SquaredColumnNorms{matrix_, rows(), out});
}

void MatrixDictionary::correlate(Vector<const double> v, Vector<double> out) {
  backend_.sweep(matrix_, v, out);
}

void MatrixDictionary::correlate(Atoms atoms, Vector<const double> v, Vector<double> out) {
  const Matrix<double> picked = picked_.shape(rows(), std::ssize(atoms));
  columns(atoms, picked);
  backend_.sweep(picked, v, out);
}

KernelDictionary::KernelDictionary(Backend& backend, const Pairs<double>& pairs,
                                   const std::optional<Screen>& screen)
    : Dictionary(pairs.x.rows(), pairs.z.rows()),
      backend_(backend),
      kernel_(backend, pairs),
      screen_(screen) {
  if (screen && screen->stored) {
    stored_screen_ = Buffer<float>(backend, rows(), size());
    backend.kernel_block(screen->pairs, stored_screen_);
  }
}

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

void KernelDictionary::correlate(Atoms atoms, Vector<const double> v, Vector<double> out) {
  backend_.kernel_product(kernel_.pick(atoms).transposed(), Entries::plain, v, out);
}

std::optional<RoundingBound> KernelDictionary::screening_bound() const {
  return screen_ ? std::optional(screen_->bound) : std::nullopt;
}

void KernelDictionary::screen(Vector<const double> v, Vector<double> out) {
  if (!screen_) return correlate(v, out);
  if (screen_->stored) return backend_.sweep(stored_screen_, v, out);
  backend_.kernel_product(screen_->pairs.transposed(), Entries::plain, v, out);
}

}  // namespace greedy
