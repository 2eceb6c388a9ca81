#include "pursuit/screen.hpp"

namespace greedy {

Screen::Screen(Backend& backend, const Pairs<double>& exact, const Pairs<float>& rounded,
               Vector<const double> root_weights, RoundingBound bound, Storage storage)
    : backend_(backend),
      exact_(backend, exact),
      rounded_(rounded),
      weights_(backend, root_weights),
      bound_(bound) {
  if (storage == Storage::stored_half) triangle_.emplace(backend, rounded);
  if (storage != Storage::stored_single) return;
  singles_ = Buffer<float>(backend, rounded.x.rows(), rounded.z.rows());
  backend.kernel_block(rounded, singles_);
}

void Screen::estimate(Matrix<const double> v, Matrix<double> out) {
  v = weights_.times(v);
  if (!triangle_ && singles_.rows() == 0) return multiply_by_kernel(backend_, rounded_.transposed(), v, out);
  for (Index k = 0; k < v.columns(); ++k) {
    triangle_ ? triangle_->multiply(v.column(k), out.column(k))
              : backend_.sweep(singles_, v.column(k), out.column(k));
  }
}

void Screen::rescore(Atoms atoms, Matrix<const double> v, Matrix<double> out) {
  multiply_by_kernel(backend_, exact_.pick(atoms).transposed(), weights_.times(v), out);
}

}  // namespace greedy
