#pragma once

#include <cublas_v2.h>
#include <cusolverDn.h>

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "cuda/gpu.hpp"

namespace greedy::cuda {

/// `Backend`'s dense algebra on cuBLAS and cuSOLVER, through their 64-bit interfaces.
class DenseAlgebra {
 public:
  explicit DenseAlgebra(Gpu& gpu) : gpu_(gpu) {}

  void multiply(const Product<double>& product);
  void multiply(const Product<float>& product);
  /// out = alpha a b', summed in single precision. All three have the stride of `out`.
  void multiply_halves(const __half* a, const __half* b, Index depth, float alpha, Matrix<float> out);
  void gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out);
  bool cholesky(Matrix<double> a);
  void solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b);
  void symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues);
  void singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values);

 private:
  template <class Handle, auto kDestroy>
  struct Destroy {
    using pointer = Handle;
    void operator()(Handle handle) const { kDestroy(handle); }
  };
  template <class Handle, auto kDestroy>
  using Owned = std::unique_ptr<Handle, Destroy<Handle, kDestroy>>;

  /// Memory beside the workspace, which cuSOLVER uses.
  struct Release {
    Gpu* gpu;
    void operator()(double* memory) const { gpu->release(memory); }
  };
  using Doubles = std::unique_ptr<double, Release>;
  Doubles allocate(Index count);

  // Handles are slow to create, and a prediction needs neither.
  cublasHandle_t blas();
  cusolverDnHandle_t solver();

  /// Asks a cuSOLVER routine for its workspaces, runs it, and returns its `info`, which is not negative.
  template <class Query, class Routine, class... Arguments>
  int run_solver(const char* name, Query query, Routine routine, Arguments... arguments);

  Gpu& gpu_;
  Owned<cublasHandle_t, cublasDestroy> blas_;
  Owned<cusolverDnHandle_t, cusolverDnDestroy> solver_;
  Owned<cusolverDnParams_t, cusolverDnDestroyParams> solver_options_;
  std::vector<char> host_workspace_;
  Doubles spectrum_scale_{nullptr, Release{&gpu_}};
};

}  // namespace greedy::cuda
