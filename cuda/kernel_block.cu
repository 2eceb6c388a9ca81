// The kernel matrix, written once: one tile per block.
#include "cuda/formulas.cuh"
#include "cuda/primitives.hpp"
#include "cuda/tile.cuh"

namespace greedy::cuda {
namespace {

/// With `kScale`, the values multiply what `out` holds instead of replacing it.
template <bool kScale, class T, class KernelFormula>
__global__ void __launch_bounds__(Tile<T>::kThreads, 2)
    kernel_block_kernel(KernelFormula formula, Points<T> x, Points<T> z, int features, Elements<T> out,
                        bool aligned) {
  using Block = Tile<T>;
  using Rows = Packet<T, Block::kWidth>;
  const auto row_tiles = static_cast<unsigned>(ceil_div(x.count, Block::kPoints));
  const Index first_row = Index{blockIdx.x % row_tiles} * Block::kPoints;
  const Index first_column = Index{blockIdx.x / row_tiles} * Block::kPoints;
  Block tile;
  tile.evaluate(formula, x, first_row, z, first_column, features);

  const int rows = static_cast<int>(std::min(x.count - first_row, Index{Block::kPoints}));
  const int columns = static_cast<int>(std::min(z.count - first_column, Index{Block::kPoints}));
  out.data += first_row + first_column * out.stride;
  tile.for_each([&](T& /*value*/, int i, int j) {
    const int row = Block::place(Block::row_group(), i);
    const int column = Block::place(Block::column_group(), j);
    if (i % Block::kWidth != 0 || column >= columns) return;
    if (aligned && row + Block::kWidth <= rows) {
      Rows& stored = *reinterpret_cast<Rows*>(&out(row, column));
      Rows packet = kScale ? stored : Rows{};
#pragma unroll
      for (int k = 0; k < Block::kWidth; ++k) {
        packet.values[k] = tile.values[j][i + k] * (kScale ? packet.values[k] : 1);
      }
      stored = packet;
    } else {
#pragma unroll
      for (int k = 0; k < Block::kWidth; ++k) {
        if (row + k < rows)
          out(row + k, column) = tile.values[j][i + k] * (kScale ? out(row + k, column) : 1);
      }
    }
  });
}

template <bool kScale, class T, class KernelFormula>
void launch_tiles(Gpu& gpu, KernelFormula formula, const Pairs<T>& pairs, Matrix<T> out) {
  const Index tiles = ceil_div(out.rows(), Tile<T>::kPoints) * ceil_div(out.columns(), Tile<T>::kPoints);
  const Elements elements(out);
  launch(gpu, kernel_block_kernel<kScale, T, KernelFormula>, {tiles}, Tile<T>::kThreads, formula, pairs.x,
         pairs.z, feature_count(pairs.features()), elements, packet_aligned(elements.data, elements.stride));
}

}  // namespace

template <class T>
void kernel_block(Gpu& gpu, const Pairs<T>& pairs, Matrix<T> out) {
  with_formula<DeviceMath<T>>(pairs.form,
                              [&](auto formula) { launch_tiles<false>(gpu, formula, pairs, out); });
}

void scale_by_slopes(Gpu& gpu, const Pairs<double>& pairs, Matrix<double> values) {
  with_slope_formula<DeviceMath<double>>(
      pairs.form, [&](auto formula) { launch_tiles<true>(gpu, formula, pairs, values); });
}

template void kernel_block(Gpu&, const Pairs<float>&, Matrix<float>);
template void kernel_block(Gpu&, const Pairs<double>&, Matrix<double>);

}  // namespace greedy::cuda
