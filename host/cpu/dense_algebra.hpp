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
  void gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out);
  bool cholesky(Matrix<double> a);
  void solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b);
  void symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues);
  void singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values);

  /// The BLAS that the process really loaded.
  static std::string library();

 private:
  template <class T>
  void add_outer_products(const Product<T>& product);

  /// out = beta out + the sum of what body(first, count, partial) writes for each worker's share of `depth`
  /// rows.
  template <class T, class Body>
  void sum_over_rows(int workers, Index depth, T beta, Matrix<T> out, bool upper_only, Body body);

  Threads threads_;
  Workspace reals_;
  Workspace integers_;
};

}  // namespace greedy::cpu
