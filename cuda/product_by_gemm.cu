// The product for Gaussians of many features, where the inner products are nearly all of the work. cuBLAS
// forms a tile of them on the tensor cores, and one pass turns the tile into kernel values and sums them.
#include "cuda/product_by_gemm.hpp"

#include <algorithm>

#include "cuda/formulas.cuh"
#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

constexpr int kThreads = 256;
/// With fewer features or points, writing and reading the tile costs more than the tensor cores save.
constexpr Index kFewestFeatures = 64;
constexpr Index kSmallestSide = 1024;
constexpr Index kLargestSide = 8192;
/// The columns that one thread sums.
constexpr Index kRun = 64;
static_assert(kRun <= kLongestSingleSum);

/// Tensor cores take single precision as two halves, x = high + low, which hold 22 of its 24 bits. Then
/// <x, z> = <(high, low, high), (low, high, high)>, with the small terms first. Points that are expanded lie
/// within 6 of the origin, so this scale keeps the halves clear of both overflow and underflow.
constexpr float kHalfScale = 256;

__global__ void __launch_bounds__(kThreads)
    split_kernel(Elements<const float> points, Index count, Index features, Index low_part, __half* halves,
                 Index stride) {
  const Index point = grid_rank();
  if (point >= count) return;
  for (Index k = blockIdx.y; k < features; k += gridDim.y) {
    const float value = kHalfScale * points(point, k);
    const __half high = __float2half(value);
    const __half low = __float2half(value - __half2float(high));
    for (Index part = 0; part < 3; ++part) {
      halves[point + (part * features + k) * stride] = part == low_part ? low : high;
    }
  }
}

/// Block (x, y) adds the y-th run of columns to that column of `partials`.
template <class T, class KernelFormula>
__global__ void __launch_bounds__(kThreads)
    sum_tile_kernel(KernelFormula formula, Elements<const T> products, Index rows, Index columns,
                    Elements<const T> x_biases, Elements<const T> z_biases, Entries entries,
                    Elements<const double> v, Elements<double> partials) {
  const Index row = grid_rank();
  if (row >= rows) return;
  const T bias = x_biases[row];
  const Index first = blockIdx.y * kRun;
  const int count = static_cast<int>(std::min(columns - first, Index{kRun}));
  T sum = 0;
#pragma unroll 8
  for (int k = 0; k < count; ++k) {
    const Index j = first + k;
    const T value = formula.value(formula.step(formula.start(bias, z_biases[j]), products(row, j), 1));
    sum += (entries == Entries::squared ? value * value : value) * static_cast<T>(v[j]);
  }
  partials(row, blockIdx.y) += sum;
}

/// The workspace for square tiles of `side` points.
template <class T>
struct Tiling {
  Index side;
  Index features;

  [[nodiscard]] Index partials() const { return side * (side / kRun); }
  [[nodiscard]] Index halves_per_side() const { return std::is_same_v<T, float> ? 3 * features * side : 0; }
  [[nodiscard]] Index bytes() const {
    return partials() * kSizeOf<double> + side * side * kSizeOf<T> + 2 * halves_per_side() * kSizeOf<__half>;
  }
};

void inner_products(Gpu& /*gpu*/, DenseAlgebra& dense, const Pairs<double>& pairs, __half* /*room*/,
                    Matrix<double> out) {
  dense.multiply(Product<double>{.a = pairs.x.column_range(0, pairs.features()),
                                 .b = pairs.z.column_range(0, pairs.features()),
                                 .out = out,
                                 .transpose_b = Transpose::yes});
}

void inner_products(Gpu& gpu, DenseAlgebra& dense, const Pairs<float>& pairs, __half* room,
                    Matrix<float> out) {
  const Index features = pairs.features();
  const Index stride = Elements(out).stride;
  const auto split = [&](Matrix<const float> points, Index low_part, __half* halves) {
    launch(gpu, split_kernel, {ceil_div(points.rows(), kThreads), std::min<Index>(features, 64)}, kThreads,
           points, points.rows(), features, low_part, halves, stride);
    return halves;
  };
  const __half* x = split(pairs.x, 1, room);
  const __half* z = split(pairs.z, 0, room + 3 * features * stride);
  dense.multiply_halves(x, z, 3 * features, 1 / (kHalfScale * kHalfScale), out);
}

template <class T, class KernelFormula>
void run_tiles(Gpu& gpu, DenseAlgebra& dense, KernelFormula formula, Tiling<T> tiling, const Pairs<T>& pairs,
               Entries entries, Vector<const double> v, Vector<double> out) {
  const Index side = tiling.side;
  auto* sums = gpu.workspace<double>(ceil_div(tiling.bytes(), kSizeOf<double>));
  auto* products = reinterpret_cast<T*>(sums + tiling.partials());
  auto* halves = reinterpret_cast<__half*>(products + side * side);
  for (Index row = 0; row < pairs.x.rows(); row += side) {
    const Matrix<const T> x = pairs.x.row_range(row, std::min(side, pairs.x.rows() - row));
    const Matrix<double> partials(sums, x.rows(), side / kRun, side);
    check(cudaMemsetAsync(sums, 0, tiling.partials() * sizeof(double), gpu.stream()), "cudaMemsetAsync");
    for (Index column = 0; column < pairs.z.rows(); column += side) {
      const Matrix<const T> z = pairs.z.row_range(column, std::min(side, pairs.z.rows() - column));
      const Matrix<T> tile(products, x.rows(), z.rows(), side);
      inner_products(gpu, dense, Pairs<T>{pairs.form, x, z}, halves, tile);
      launch(gpu, sum_tile_kernel<T, KernelFormula>, {ceil_div(x.rows(), kThreads), ceil_div(z.rows(), kRun)},
             kThreads, formula, tile, x.rows(), z.rows(), x.column(tiling.features),
             z.column(tiling.features), entries, v.row_range(column, z.rows()), partials);
    }
    sum_partials(gpu, partials, out.row_range(row, x.rows()));
  }
}

}  // namespace

template <class T>
bool product_by_gemm(Gpu& gpu, DenseAlgebra& dense, const Pairs<T>& pairs, Entries entries,
                     Vector<const double> v, Vector<double> out) {
  // The fused kernels do half of the work on a symmetric matrix.
  if (pairs.features() < (pairs.symmetric() ? 2 : 1) * kFewestFeatures) return false;
  Tiling<T> tiling{kLargestSide, pairs.features()};
  while (tiling.side > 0 && (tiling.bytes() > gpu.spare_bytes() ||
                             tiling.side / 2 >= std::max(pairs.x.rows(), pairs.z.rows()))) {
    tiling.side /= 2;
  }
  if (std::min({tiling.side, pairs.x.rows(), pairs.z.rows()}) < kSmallestSide) return false;

  with_formula<DeviceMath<T>>(pairs.form, [&]<class KernelFormula>(KernelFormula formula) {
    if constexpr (std::is_base_of_v<Expansion<DeviceMath<T>>, KernelFormula>) {
      run_tiles(gpu, dense, formula, tiling, pairs, entries, v, out);
    }
  });
  return pairs.form.pairing == Pairing::expansion;
}

template bool product_by_gemm(Gpu&, DenseAlgebra&, const Pairs<float>&, Entries, Vector<const double>,
                              Vector<double>);
template bool product_by_gemm(Gpu&, DenseAlgebra&, const Pairs<double>&, Entries, Vector<const double>,
                              Vector<double>);

}  // namespace greedy::cuda
