// Stand-ins for cuBLAS on the host's BLAS, defined against NVIDIA's declarations.
#include <cublas_v2.h>

#include <vector>

#include "cpu/fortran.hpp"
#include "emulator/contracts.hpp"

struct cublasContext {  // NOLINT(readability-identifier-naming): NVIDIA's name for the opaque handle.
  cudaStream_t stream = nullptr;
};

namespace {

using emulator::DeviceMatrix;
using emulator::host_scalar;
using emulator::require;

const char* flag(cublasOperation_t operation) { return operation == CUBLAS_OP_N ? "N" : "T"; }

/// The matrix whose op() has the given shape.
template <class T>
DeviceMatrix<T> operand(cublasOperation_t operation, T* data, int64_t rows, int64_t columns, int64_t stride) {
  return operation == CUBLAS_OP_N ? DeviceMatrix(data, rows, columns, stride)
                                  : DeviceMatrix(data, columns, rows, stride);
}

template <class T, class Routine>
cublasStatus_t gemm(Routine routine, cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                    int64_t k, T alpha, const T* a_data, int64_t lda, const T* b_data, int64_t ldb, T beta,
                    DeviceMatrix<T> c) {
  if (emulator::sabotaged()) return CUBLAS_STATUS_EXECUTION_FAILED;
  const DeviceMatrix a = operand(op_a, a_data, c.rows, k, lda);
  const DeviceMatrix b = operand(op_b, b_data, k, c.columns, ldb);
  require(!c.overlaps(a) && !c.overlaps(b), "the output of gemm must not overlap its inputs");
  emulator::enqueue(handle->stream, [=, depth = static_cast<int>(k)] {
    routine(flag(op_a), flag(op_b), &c.rows, &c.columns, &depth, &alpha, a.data, &a.stride, b.data, &b.stride,
            &beta, c.data, &c.stride, 1, 1);
  });
  return CUBLAS_STATUS_SUCCESS;
}

std::vector<float> widened(const DeviceMatrix<const __half>& matrix) {
  std::vector<float> values;
  for (int64_t j = 0; j < matrix.columns; ++j) {
    for (int i = 0; i < matrix.rows; ++i) values.push_back(__half2float(matrix.data[i + j * matrix.stride]));
  }
  return values;
}

}  // namespace

const char* cublasGetStatusString(cublasStatus_t status) {
  return status == CUBLAS_STATUS_SUCCESS ? "success" : "error";
}

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  if (emulator::sabotaged()) return CUBLAS_STATUS_ALLOC_FAILED;
  *handle = new cublasContext;
  ++emulator::counters().live_handles;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  delete handle;
  --emulator::counters().live_handles;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  if (emulator::sabotaged()) return CUBLAS_STATUS_EXECUTION_FAILED;
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                              int64_t m, int64_t n, int64_t k, const float* alpha, const float* a,
                              int64_t lda, const float* b, int64_t ldb, const float* beta, float* c,
                              int64_t ldc) {
  return gemm<float>(sgemm_, handle, op_a, op_b, k, host_scalar(alpha), a, lda, b, ldb, host_scalar(beta),
                     {c, m, n, ldc});
}

cublasStatus_t cublasDgemm_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                              int64_t m, int64_t n, int64_t k, const double* alpha, const double* a,
                              int64_t lda, const double* b, int64_t ldb, const double* beta, double* c,
                              int64_t ldc) {
  return gemm<double>(dgemm_, handle, op_a, op_b, k, host_scalar(alpha), a, lda, b, ldb, host_scalar(beta),
                      {c, m, n, ldc});
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                               int64_t m, int64_t n, int64_t k, const void* alpha, const void* a_data,
                               cudaDataType a_type, int64_t lda, const void* b_data, cudaDataType b_type,
                               int64_t ldb, const void* beta, void* c_data, cudaDataType c_type, int64_t ldc,
                               cublasComputeType_t compute_type, cublasGemmAlgo_t /*algorithm*/) {
  require(op_a == CUBLAS_OP_N && op_b == CUBLAS_OP_T && a_type == CUDA_R_16F && b_type == a_type &&
              c_type == CUDA_R_32F && compute_type == CUBLAS_COMPUTE_32F,
          "the stand-in for GemmEx takes only A B' from half to single precision");
  if (emulator::sabotaged()) return CUBLAS_STATUS_EXECUTION_FAILED;
  const DeviceMatrix a(static_cast<const __half*>(a_data), m, k, lda);
  const DeviceMatrix b(static_cast<const __half*>(b_data), n, k, ldb);
  const DeviceMatrix c(static_cast<float*>(c_data), m, n, ldc);
  emulator::enqueue(handle->stream, [=, scale = host_scalar(static_cast<const float*>(alpha)),
                                     keep = host_scalar(static_cast<const float*>(beta))] {
    sgemm_("N", "T", &c.rows, &c.columns, &a.columns, &scale, widened(a).data(), &a.rows, widened(b).data(),
           &b.rows, &keep, c.data, &c.stride, 1, 1);
  });
  return CUBLAS_STATUS_SUCCESS;
}

// Unlike gemm's, these m and n are the shape of A itself and not of op(A).
cublasStatus_t cublasDgemv_64(cublasHandle_t handle, cublasOperation_t operation, int64_t m, int64_t n,
                              const double* alpha, const double* a, int64_t lda, const double* x,
                              int64_t x_step, const double* beta, double* y, int64_t y_step) {
  require(x_step == 1 && y_step == 1, "the stand-in for gemv takes unit steps only");
  const int64_t rows = operation == CUBLAS_OP_N ? m : n;
  const int64_t depth = operation == CUBLAS_OP_N ? n : m;
  return cublasDgemm_64(handle, operation, CUBLAS_OP_N, rows, 1, depth, alpha, a, lda, x, depth, beta, y,
                        rows);
}

cublasStatus_t cublasDsyrk_64(cublasHandle_t handle, cublasFillMode_t triangle, cublasOperation_t operation,
                              int64_t n, int64_t k, const double* alpha, const double* a_data, int64_t lda,
                              const double* beta, double* c_data, int64_t ldc) {
  if (emulator::sabotaged()) return CUBLAS_STATUS_EXECUTION_FAILED;
  const DeviceMatrix a = operand(operation, a_data, n, k, lda);
  const DeviceMatrix c(c_data, n, n, ldc);
  require(!c.overlaps(a), "the output of syrk must not overlap its input");
  emulator::enqueue(handle->stream,
                    [=, depth = static_cast<int>(k), scale = host_scalar(alpha), keep = host_scalar(beta)] {
                      dsyrk_(triangle == CUBLAS_FILL_MODE_UPPER ? "U" : "L", flag(operation), &c.rows, &depth,
                             &scale, a.data, &a.stride, &keep, c.data, &c.stride);
                    });
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDtrsm_64(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t triangle,
                              cublasOperation_t operation, cublasDiagType_t diagonal, int64_t m, int64_t n,
                              const double* alpha, const double* a_data, int64_t lda, double* b_data,
                              int64_t ldb) {
  if (emulator::sabotaged()) return CUBLAS_STATUS_EXECUTION_FAILED;
  const bool left = side == CUBLAS_SIDE_LEFT;
  const DeviceMatrix a(a_data, left ? m : n, left ? m : n, lda);
  const DeviceMatrix b(b_data, m, n, ldb);
  require(!b.overlaps(a), "the right-hand side of trsm must not overlap the triangle");
  emulator::enqueue(handle->stream, [=, scale = host_scalar(alpha)] {
    dtrsm_(left ? "L" : "R", triangle == CUBLAS_FILL_MODE_UPPER ? "U" : "L", flag(operation),
           diagonal == CUBLAS_DIAG_UNIT ? "U" : "N", &b.rows, &b.columns, &scale, a.data, &a.stride, b.data,
           &b.stride);
  });
  return CUBLAS_STATUS_SUCCESS;
}
