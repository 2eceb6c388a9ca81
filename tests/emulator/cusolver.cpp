// Stand-ins for cuSOLVER on the host's LAPACK, defined against NVIDIA's declarations.
#include <cusolverDn.h>

#include <cmath>
#include <cstring>
#include <vector>

#include "cpu/fortran.hpp"
#include "emulator/contracts.hpp"

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names for the opaque handles.
struct cusolverDnContext {
  cudaStream_t stream = nullptr;
};
struct cusolverDnParams {};
// NOLINTEND(readability-identifier-naming)

namespace {

using emulator::DeviceMatrix;
using emulator::on_device;
using emulator::require;

// Both sizes are odd, not zero and grow with n, so that callers must really ask for them.
size_t device_bytes_for(int64_t n) { return 16 * n * n + 1001; }
size_t host_bytes_for(int64_t n) { return 8 * n + 33; }

cusolverStatus_t report_workspaces(int64_t n, size_t* device_bytes, size_t* host_bytes) {
  if (emulator::sabotaged()) return CUSOLVER_STATUS_INTERNAL_ERROR;
  *device_bytes = device_bytes_for(n);
  *host_bytes = host_bytes_for(n);
  return CUSOLVER_STATUS_SUCCESS;
}

struct Workspaces {
  void* device;
  size_t device_bytes;
  void* host;
  size_t host_bytes;
  int* info;
};

/// Checks the workspaces, and queues `routine(info)` after scribbling over them.
template <class Routine>
cusolverStatus_t run(cusolverDnHandle_t handle, int64_t n, const Workspaces& given, Routine routine) {
  if (emulator::sabotaged()) return CUSOLVER_STATUS_EXECUTION_FAILED;
  require(given.device_bytes >= device_bytes_for(n) && on_device(given.device, given.device_bytes),
          "the device workspace is too small, or not on the device");
  require(given.host_bytes >= host_bytes_for(n) && given.host != nullptr && !on_device(given.host),
          "the host workspace is too small, or not on the host");
  const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
  require(address(given.device) % 256 == 0, "the device workspace must be aligned as an allocation is");
  require(address(given.info) - address(given.device) >= given.device_bytes,
          "info must lie outside the workspace");
  require(on_device(given.info, sizeof(int)), "info must be in device memory");
  emulator::enqueue(handle->stream, [=] {
    routine(given.info);
    std::memset(given.device, emulator::kPoison, given.device_bytes);
    std::memset(given.host, emulator::kPoison, given.host_bytes);
  });
  return CUSOLVER_STATUS_SUCCESS;
}

const char* flag(cublasFillMode_t triangle) { return triangle == CUBLAS_FILL_MODE_UPPER ? "U" : "L"; }

}  // namespace

cusolverStatus_t cusolverDnCreate(cusolverDnHandle_t* handle) {
  if (emulator::sabotaged()) return CUSOLVER_STATUS_ALLOC_FAILED;
  *handle = new cusolverDnContext;
  ++emulator::counters().live_handles;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroy(cusolverDnHandle_t handle) {
  delete handle;
  --emulator::counters().live_handles;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnCreateParams(cusolverDnParams_t* options) {
  if (emulator::sabotaged()) return CUSOLVER_STATUS_ALLOC_FAILED;
  *options = new cusolverDnParams;
  ++emulator::counters().live_handles;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnDestroyParams(cusolverDnParams_t options) {
  delete options;
  --emulator::counters().live_handles;
  return CUSOLVER_STATUS_SUCCESS;
}

cusolverStatus_t cusolverDnSetStream(cusolverDnHandle_t handle, cudaStream_t stream) {
  if (emulator::sabotaged()) return CUSOLVER_STATUS_EXECUTION_FAILED;
  handle->stream = stream;
  return CUSOLVER_STATUS_SUCCESS;
}

#if CUDART_VERSION >= 12020
cusolverStatus_t cusolverDnSetDeterministicMode(cusolverDnHandle_t, cusolverDeterministicMode_t) {
  return emulator::sabotaged() ? CUSOLVER_STATUS_INTERNAL_ERROR : CUSOLVER_STATUS_SUCCESS;
}
#endif

cusolverStatus_t cusolverDnXpotrf_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cublasFillMode_t,
                                             int64_t n, cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* device_bytes, size_t* host_bytes) {
  return report_workspaces(n, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXpotrf(cusolverDnHandle_t handle, cusolverDnParams_t, cublasFillMode_t triangle,
                                  int64_t n, cudaDataType a_type, void* a_data, int64_t lda,
                                  cudaDataType compute_type, void* device, size_t device_bytes, void* host,
                                  size_t host_bytes, int* info) {
  require(a_type == CUDA_R_64F && compute_type == a_type, "the data types must agree");
  const DeviceMatrix a(static_cast<double*>(a_data), n, n, lda);
  return run(handle, n, {device, device_bytes, host, host_bytes, info}, [=](int* status) {
    int pivot = 0;
    dpotrf_(flag(triangle), &a.rows, a.data, &a.stride, &pivot);
    // NaN is no failure to cuSOLVER, and success may leave `info` unwritten.
    if (pivot != 0 && !std::isnan(a.data[(pivot - 1) * (lda + 1)])) *status = pivot;
  });
}

cusolverStatus_t cusolverDnXsyevd_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, cusolverEigMode_t,
                                             cublasFillMode_t, int64_t n, cudaDataType, const void*, int64_t,
                                             cudaDataType, const void*, cudaDataType, size_t* device_bytes,
                                             size_t* host_bytes) {
  return report_workspaces(n, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXsyevd(cusolverDnHandle_t handle, cusolverDnParams_t, cusolverEigMode_t job,
                                  cublasFillMode_t triangle, int64_t n, cudaDataType a_type, void* a_data,
                                  int64_t lda, cudaDataType w_type, void* w_data, cudaDataType compute_type,
                                  void* device, size_t device_bytes, void* host, size_t host_bytes,
                                  int* info) {
  require(a_type == CUDA_R_64F && w_type == a_type && compute_type == a_type, "the data types must agree");
  const DeviceMatrix a(static_cast<double*>(a_data), n, n, lda);
  const DeviceMatrix eigenvalues(static_cast<double*>(w_data), n, 1, n);
  return run(handle, n, {device, device_bytes, host, host_bytes, info}, [=](int* status) {
    const int real_count = 2 * a.rows * a.rows + 6 * a.rows + 1;
    const int integer_count = 5 * a.rows + 3;
    std::vector<double> reals(real_count);
    std::vector<int> integers(integer_count);
    dsyevd_(job == CUSOLVER_EIG_MODE_VECTOR ? "V" : "N", flag(triangle), &a.rows, a.data, &a.stride,
            eigenvalues.data, reals.data(), &real_count, integers.data(), &integer_count, status);
    // The signs of eigenvectors are arbitrary, so nothing may depend on LAPACK's.
    for (int64_t j = 0; j < n; j += 2) {
      for (int64_t i = 0; i < n; ++i) a.data[j * lda + i] *= -1;
    }
  });
}

cusolverStatus_t cusolverDnXgesvd_bufferSize(cusolverDnHandle_t, cusolverDnParams_t, signed char, signed char,
                                             int64_t, int64_t n, cudaDataType, const void*, int64_t,
                                             cudaDataType, const void*, cudaDataType, const void*, int64_t,
                                             cudaDataType, const void*, int64_t, cudaDataType,
                                             size_t* device_bytes, size_t* host_bytes) {
  return report_workspaces(n, device_bytes, host_bytes);
}

cusolverStatus_t cusolverDnXgesvd(cusolverDnHandle_t handle, cusolverDnParams_t, signed char left_job,
                                  signed char right_job, int64_t m, int64_t n, cudaDataType a_type,
                                  void* a_data, int64_t lda, cudaDataType s_type, void* s_data,
                                  cudaDataType u_type, void* u_data, int64_t ldu, cudaDataType vt_type,
                                  void* vt_data, int64_t ldvt, cudaDataType compute_type, void* device,
                                  size_t device_bytes, void* host, size_t host_bytes, int* info) {
  for (const cudaDataType type : {a_type, s_type, u_type, vt_type, compute_type}) {
    require(type == CUDA_R_64F, "the data types must agree");
  }
  require(m >= n && ldvt >= n, "gesvd needs at least as many rows as columns, and ldvt >= n");
  require(left_job == 'S' && right_job == 'N', "the stand-in for gesvd computes only the thin left vectors");
  const DeviceMatrix a(static_cast<double*>(a_data), m, n, lda);
  const DeviceMatrix u(static_cast<double*>(u_data), m, n, ldu);
  const DeviceMatrix values(static_cast<double*>(s_data), n, 1, n);
  const DeviceMatrix vt(static_cast<double*>(vt_data), n, n, ldvt);
  require(!u.overlaps(a) && !vt.overlaps(a) && !vt.overlaps(u),
          "the singular vectors must not overlap the matrix");
  return run(handle, n, {device, device_bytes, host, host_bytes, info}, [=](int* status) {
    const int real_count = 5 * a.columns + a.rows;
    std::vector<double> reals(real_count);
    dgesvd_("S", "N", &a.rows, &a.columns, a.data, &a.stride, values.data, u.data, &u.stride, nullptr,
            &a.columns, reals.data(), &real_count, status);
  });
}
