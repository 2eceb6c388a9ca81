#include "cuda/dense_algebra.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "cuda/primitives.hpp"
#include "greedy/error.hpp"

namespace greedy::cuda {
namespace {

void check(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw MemoryError(std::string(call) + " ran out of memory");
  throw DeviceError(std::string(call) + " failed: " + cublasGetStatusString(status));
}

void check(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) throw MemoryError(std::string(call) + " ran out of memory");
  throw DeviceError(std::string(call) + " failed with cuSOLVER status " + std::to_string(status));
}

/// Despite their 64-bit sizes, from about 19,000 on Xgesvd has been reported to be silently wrong, and Xsyevd
/// to fail.
void check_order(Index order) {
  constexpr Index kLargest = 16'384;
  if (order <= kLargest) return;
  throw SettingError("a decomposition of order " + std::to_string(order) + " is over the GPU's limit of " +
                     std::to_string(kLargest) + "; lower the sketch size or the number of centers");
}

cublasOperation_t operation(Transpose transpose) {
  return transpose == Transpose::yes ? CUBLAS_OP_T : CUBLAS_OP_N;
}

template <class Routine, class T>
void gemm(Routine routine, cublasHandle_t handle, const Product<T>& product) {
  const Elements a(product.a);
  const Elements b(product.b);
  const Elements out(product.out);
  check(routine(handle, operation(product.transpose_a), operation(product.transpose_b), product.out.rows(),
                product.out.columns(), product.depth(), &product.alpha, a.data, a.stride, b.data, b.stride,
                &product.beta, out.data, out.stride),
        "cuBLAS gemm");
}

}  // namespace

DenseAlgebra::Doubles DenseAlgebra::allocate(Index count) {
  return {static_cast<double*>(gpu_.allocate(count * kSizeOf<double>)), {&gpu_}};
}

cublasHandle_t DenseAlgebra::blas() {
  if (!blas_) {
    cublasHandle_t handle = nullptr;
    check(cublasCreate(&handle), "cublasCreate");
    decltype(blas_) owned(handle);
    check(cublasSetStream(handle, gpu_.stream()), "cublasSetStream");
    blas_ = std::move(owned);
  }
  return blas_.get();
}

cusolverDnHandle_t DenseAlgebra::solver() {
  if (!solver_) {
    cusolverDnParams_t options = nullptr;
    check(cusolverDnCreateParams(&options), "cusolverDnCreateParams");
    solver_options_.reset(options);
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle), "cusolverDnCreate");
    decltype(solver_) owned(handle);
    check(cusolverDnSetStream(handle, gpu_.stream()), "cusolverDnSetStream");
#if CUDART_VERSION >= 12020
    check(cusolverDnSetDeterministicMode(handle, CUSOLVER_DETERMINISTIC_RESULTS),
          "cusolverDnSetDeterministicMode");
#endif
    solver_ = std::move(owned);
  }
  return solver_.get();
}

template <class Query, class Routine, class... Arguments>
int DenseAlgebra::run_solver(const char* name, Query query, Routine routine, Arguments... arguments) {
  cusolverDnHandle_t handle = solver();
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check(query(handle, solver_options_.get(), arguments..., &device_bytes, &host_bytes), name);

  // `info` lives on the device, after the workspace, and a success status does not mean that it is zero.
  const Index info_position = ceil_div(static_cast<Index>(device_bytes), kSizeOf<int>);
  int* workspace = gpu_.workspace<int>(info_position + 1);
  // In CUDA 12.0, Xpotrf does not always write it on success.
  cuda::check(cudaMemsetAsync(workspace + info_position, 0, sizeof(int), gpu_.stream()), "cudaMemsetAsync");
  host_workspace_.resize(std::max(host_workspace_.size(), host_bytes));
  check(routine(handle, solver_options_.get(), arguments..., workspace, device_bytes, host_workspace_.data(),
                host_bytes, workspace + info_position),
        name);
  int info = 0;
  gpu_.download(workspace + info_position, &info, sizeof info);
  if (info < 0) throw DeviceError(std::string(name) + " refused its argument " + std::to_string(-info));
  return info;
}

void DenseAlgebra::multiply(const Product<double>& product) {
  if (product.out.columns() > 1 || product.transpose_b == Transpose::yes) {
    return gemm(cublasDgemm_64, blas(), product);
  }
  const Elements a(product.a);
  check(cublasDgemv_64(blas(), operation(product.transpose_a), product.a.rows(), product.a.columns(),
                       &product.alpha, a.data, a.stride, Elements(product.b).data, 1, &product.beta,
                       Elements(product.out).data, 1),
        "cublasDgemv");
}

void DenseAlgebra::multiply(const Product<float>& product) { gemm(cublasSgemm_64, blas(), product); }

void DenseAlgebra::multiply_halves(const __half* a, const __half* b, Index depth, float alpha,
                                   Matrix<float> out) {
  const float zero = 0;
  const Index stride = Elements(out).stride;
  check(cublasGemmEx_64(blas(), CUBLAS_OP_N, CUBLAS_OP_T, out.rows(), out.columns(), depth, &alpha, a,
                        CUDA_R_16F, stride, b, CUDA_R_16F, stride, &zero, Elements(out).data, CUDA_R_32F,
                        stride, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT),
        "cublasGemmEx");
}

void DenseAlgebra::gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out) {
  // Unlike gemm, syrk does not split a long sum, so a small result leaves most of the GPU idle.
  constexpr Index kLeastForSyrk = 768;
  if (a.columns() < kLeastForSyrk) return multiply(Product<double>{a, a, out, Transpose::yes, alpha, beta});
  check(cublasDsyrk_64(blas(), CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_T, a.columns(), a.rows(), &alpha,
                       Elements(a).data, Elements(a).stride, &beta, Elements(out).data, Elements(out).stride),
        "cublasDsyrk");
}

bool DenseAlgebra::cholesky(Matrix<double> a) {
  // cuSOLVER factors a lower triangle twice as fast as an upper one.
  transpose(gpu_, a);
  const int info =
      run_solver("cusolverDnXpotrf", cusolverDnXpotrf_bufferSize, cusolverDnXpotrf, CUBLAS_FILL_MODE_LOWER,
                 a.rows(), CUDA_R_64F, Elements(a).data, Elements(a).stride, CUDA_R_64F);
  transpose(gpu_, a);
  return info == 0;
}

void DenseAlgebra::solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b) {
  const double one = 1;
  check(cublasDtrsm_64(blas(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, operation(transpose),
                       CUBLAS_DIAG_NON_UNIT, b.rows(), b.columns(), &one, Elements(r).data,
                       Elements(r).stride, Elements(b).data, Elements(b).stride),
        "cublasDtrsm");
}

void DenseAlgebra::symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues) {
  check_order(a.rows());
  // On graded matrices and those of low rank, the norms of Xsyevd's reflections underflow, and it silently
  // returns vectors that are far from orthogonal. A shifted matrix has no such small parts.
  if (!spectrum_scale_) spectrum_scale_ = allocate(1);
  shift_spectrum(gpu_, a, spectrum_scale_.get());
  if (run_solver("cusolverDnXsyevd", cusolverDnXsyevd_bufferSize, cusolverDnXsyevd, CUSOLVER_EIG_MODE_VECTOR,
                 CUBLAS_FILL_MODE_UPPER, a.rows(), CUDA_R_64F, Elements(a).data, Elements(a).stride,
                 CUDA_R_64F, Elements(eigenvalues).data, CUDA_R_64F) != 0) {
    throw DeviceError("cusolverDnXsyevd did not converge");
  }
  unshift_spectrum(gpu_, eigenvalues, spectrum_scale_.get());
}

void DenseAlgebra::singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values) {
  check_order(a.columns());
  // The right vectors are not computed, but nothing promises that their arguments go unchecked.
  const Doubles unused = allocate(a.columns() * a.columns());
  if (run_solver("cusolverDnXgesvd", cusolverDnXgesvd_bufferSize, cusolverDnXgesvd, 'S', 'N', a.rows(),
                 a.columns(), CUDA_R_64F, Elements(a).data, Elements(a).stride, CUDA_R_64F,
                 Elements(values).data, CUDA_R_64F, Elements(vectors).data, Elements(vectors).stride,
                 CUDA_R_64F, unused.get(), a.columns(), CUDA_R_64F) != 0) {
    throw DeviceError("cusolverDnXgesvd did not converge");
  }
}

}  // namespace greedy::cuda
