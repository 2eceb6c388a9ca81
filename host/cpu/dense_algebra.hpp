#pragma once

#include <string>

#include "backend/backend.hpp"
#include "cpu/threads.hpp"
#include "cpu/workspace.hpp"

namespace greedy::cpu {

/// `Backend`'s dense algebra on BLAS and LAPACK.
class DenseAlgebra {
 public:
  explicit DenseAlgebra(Threads threads) : threads_(threads) {}

  template <class T>
  void multiply(const Product<T>& product);
  bool cholesky(Matrix<double> a);
  void solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b);
  void symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues);
  void singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values);

  /// The BLAS that the process really loaded.
  static std::string library();

 private:
  Threads threads_;
  Workspace reals_;
  Workspace integers_;
};

}  // namespace greedy::cpu
