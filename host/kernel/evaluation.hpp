// Kernel matrices and products of any shape, built from the backend's primitives within its memory budget.
#pragma once

#include "backend/buffer.hpp"
#include "kernel/embedding.hpp"

namespace greedy {

/// The points of x and z, shared if they are the same rows so that backends see the symmetry.
template <class T>
class EmbeddedPairs {
 public:
  EmbeddedPairs(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x, Matrix<const double> z);

  [[nodiscard]] const Pairs<T>& pairs() const { return pairs_; }

 private:
  void embed(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x, Matrix<const double> z);

  Buffer<T> x_;
  Buffer<T> z_;
  Pairs<T> pairs_;
};

/// out = K(x, z), computed in precision T. `out` may have any layout, and be on the host.
template <class T>
void evaluate_matrix(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                     Matrix<const double> z, MutableView out);

/// The single-precision operations, per entry of K, of two ways to form K v.
struct ProductCosts {
  double fused;      ///< Evaluating K again for each column of v.
  double by_blocks;  ///< Writing it to the cache for a GEMM.
};

ProductCosts product_costs(Index features, Index columns, bool symmetric);

/// out = K v, in the cheaper way.
template <class T>
void multiply_by_kernel(Backend& backend, const Pairs<T>& pairs, Matrix<const double> v, Matrix<double> out);

/// out = K(x, z) v, computed in precision T. With no rows in z, that is zero.
template <class T>
void evaluate_product(Backend& backend, const ScaledKernel& kernel, Matrix<const double> x,
                      Matrix<const double> z, Matrix<const double> v, Matrix<double> out);

}  // namespace greedy
