// The kernel matrix, written once: one tile per block.
#include "cuda/formulas.cuh"
#include "cuda/primitives.hpp"
#include "cuda/tile.cuh"

namespace greedy::cuda {
namespace {

template <class T, class KernelFormula>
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

  const auto element = [&](int i, int j) {
    return &out(first_row + Block::place(Block::row_group(), i),
                first_column + Block::place(Block::column_group(), j));
  };
  const Index rows = x.count - first_row;
  const Index columns = z.count - first_column;
  if (aligned && rows >= Block::kPoints) {
    tile.for_each([&](T& /*value*/, int i, int j) {
      if (i % Block::kWidth != 0 || Block::place(Block::column_group(), j) >= columns) return;
      Rows packet;
#pragma unroll
      for (int k = 0; k < Block::kWidth; ++k) packet.values[k] = tile.values[j][i + k];
      *reinterpret_cast<Rows*>(element(i, j)) = packet;
    });
  } else {
    tile.for_each([&](T& value, int i, int j) {
      if (Block::place(Block::row_group(), i) < rows && Block::place(Block::column_group(), j) < columns) {
        *element(i, j) = value;
      }
    });
  }
}

}  // namespace

template <class T>
void kernel_block(Gpu& gpu, const Pairs<T>& pairs, Matrix<T> out) {
  const Index tiles = ceil_div(out.rows(), Tile<T>::kPoints) * ceil_div(out.columns(), Tile<T>::kPoints);
  const Elements elements(out);
  with_formula<DeviceMath<T>>(pairs.form, [&]<class KernelFormula>(KernelFormula formula) {
    launch(gpu, kernel_block_kernel<T, KernelFormula>, {tiles}, Tile<T>::kThreads, formula, pairs.x, pairs.z,
           feature_count(pairs.features()), elements, packet_aligned(elements.data, elements.stride));
  });
}

template void kernel_block(Gpu&, const Pairs<float>&, Matrix<float>);
template void kernel_block(Gpu&, const Pairs<double>&, Matrix<double>);

}  // namespace greedy::cuda
