// The fused kernel product: picks the kernel for the number of features, and runs its schedule.
#include "cuda/formulas.cuh"
#include "cuda/primitives.hpp"
#include "cuda/product_narrow.cuh"
#include "cuda/product_wide.cuh"

namespace greedy::cuda {
namespace {

/// Enough waves of blocks that the last, partly empty one costs little.
constexpr Index kWantedWaves = 12;

template <class T, class KernelFormula>
struct ProductKernel {
  void (*function)(KernelFormula, ProductJob<T>);
  int threads;
  Index tile_points;
  Index blocks_per_multiprocessor;
};

template <class T, bool kMirror, class KernelFormula>
ProductKernel<T, KernelFormula> pick_kernel(Index features, Entries entries) {
  const auto narrow = [](auto function) {
    return ProductKernel<T, KernelFormula>{function, kWarp, Narrow<T>::kPoints, 12};
  };
  // Squares are needed once per fit or for a sample. The narrow loop is too tight to carry their branch.
  if (entries == Entries::plain) {
    if (features <= 3) return narrow(narrow_product_kernel<T, 3, kMirror, KernelFormula>);
    if (features <= 5) return narrow(narrow_product_kernel<T, 5, kMirror, KernelFormula>);
    if (features <= 8) return narrow(narrow_product_kernel<T, 8, kMirror, KernelFormula>);
  }
  return {wide_product_kernel<T, kMirror, KernelFormula>, Tile<T>::kThreads, Tile<T>::kPoints,
          kWideBlocks<KernelFormula>};
}

}  // namespace

template <class T>
void kernel_product(Gpu& gpu, const Pairs<T>& pairs, Entries entries, Vector<const double> v,
                    Vector<double> out) {
  with_formula<DeviceMath<T>>(pairs.form, [&]<class KernelFormula>(KernelFormula formula) {
    const auto kernel = pairs.symmetric() ? pick_kernel<T, true, KernelFormula>(pairs.features(), entries)
                                          : pick_kernel<T, false, KernelFormula>(pairs.features(), entries);
    const Index stride = round_up(out.rows(), kWarp);
    const ProductSchedule schedule = ProductSchedule::plan(
        ceil_div(pairs.x.rows(), kernel.tile_points), ceil_div(pairs.z.rows(), kernel.tile_points),
        pairs.symmetric(), kWantedWaves * kernel.blocks_per_multiprocessor * gpu.multiprocessors(),
        gpu.spare_bytes() / (stride * kSizeOf<double>));

    double* sums = gpu.workspace<double>(stride * schedule.slots());
    check(cudaMemsetAsync(sums, 0, stride * schedule.slots() * sizeof(double), gpu.stream()),
          "cudaMemsetAsync");
    const Matrix<double> partials(sums, out.rows(), schedule.slots(), stride);
    for (int step = 0; step < schedule.steps; step += schedule.steps_per_launch) {
      launch(gpu, kernel.function, {schedule.row_tiles, schedule.chunks}, kernel.threads, formula,
             {pairs.x, pairs.z, feature_count(pairs.features()), entries, v, partials, schedule, step});
    }
    sum_partials(gpu, partials, out);
  });
}

template void kernel_product(Gpu&, const Pairs<float>&, Entries, Vector<const double>, Vector<double>);
template void kernel_product(Gpu&, const Pairs<double>&, Entries, Vector<const double>, Vector<double>);

}  // namespace greedy::cuda
