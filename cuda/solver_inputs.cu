// Rewrites symmetric matrices into the forms on which cuSOLVER is fast and right.
#include <cmath>

#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarp;

__global__ void __launch_bounds__(kThreads) transpose_kernel(Elements<double> a, Index size) {
  for (Index j = blockIdx.x; j < size; j += gridDim.x) {
    for (Index i = thread_rank(); i < j; i += kThreads) {
      const double upper = a(i, j);
      a(i, j) = a(j, i);
      a(j, i) = upper;
    }
  }
}

/// One block is enough, beside the decomposition that follows.
__global__ void __launch_bounds__(kThreads) shift_kernel(Elements<double> a, Index size, double* scale) {
  constexpr double kNegligible = 0x1p-100;
  const int lane = thread_rank() % kWarp;
  const int warp = thread_rank() / kWarp;
  const auto each_entry = [&](auto body) {
    for (Index j = warp; j < size; j += kWarps) {
      for (Index i = lane; i <= j; i += kWarp) body(a(i, j), i == j);
    }
  };

  double largest = 0;
  each_entry([&](double entry, bool) { largest = std::fmax(largest, std::fabs(entry)); });
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    largest = std::fmax(largest, __shfl_xor_sync(kAllLanes, largest, distance));
  }
  auto& warp_largest = shared<double[kWarps]>();
  if (lane == 0) warp_largest[warp] = largest;
  __syncthreads();
  for (const double other : warp_largest) largest = std::fmax(largest, other);
  if (thread_rank() == 0) *scale = largest;

  each_entry([&](double& entry, bool on_diagonal) {
    entry = (std::fabs(entry) <= kNegligible * largest ? 0 : entry / largest) + (on_diagonal ? 1 : 0);
  });
}

__global__ void __launch_bounds__(kThreads) unshift_kernel(double* values, Index size, const double* scale) {
  if (grid_rank() < size) values[grid_rank()] = (values[grid_rank()] - 1) * *scale;
}

}  // namespace

void transpose(Gpu& gpu, Matrix<double> square) {
  launch(gpu, transpose_kernel, {square.rows()}, kThreads, square, square.rows());
}

void shift_spectrum(Gpu& gpu, Matrix<double> a, double* scale) {
  launch(gpu, shift_kernel, {1}, kThreads, a, a.rows(), scale);
}

void unshift_spectrum(Gpu& gpu, Vector<double> eigenvalues, const double* scale) {
  launch(gpu, unshift_kernel, {ceil_div(eigenvalues.rows(), kThreads)}, kThreads, Elements(eigenvalues).data,
         eigenvalues.rows(), scale);
}

}  // namespace greedy::cuda
