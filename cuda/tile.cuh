// A square tile of a kernel matrix in the registers of one block, for any number of features.
//
// This is the inner loop of a GEMM. Coordinates pass through shared memory a few features at a time,
// double-buffered, and each of 16 x 16 threads keeps 8 x 8 sums in single precision or 4 x 4 in double.
// In single precision that is 64 multiply-adds per four 16-byte shared loads.
#pragma once

#include "backend/pairs.hpp"
#include "cuda/launch.cuh"

namespace greedy::cuda {

/// The points of `Pairs`, as kernels take them.
template <class T>
struct Points {
  Elements<const T> values;
  Index count;

  Points(Matrix<const T> matrix) : values(matrix), count(matrix.rows()) {}
};

template <class T>
struct Tile {
  static constexpr int kSide = 16;
  static constexpr int kThreads = kSide * kSide;
  static constexpr int kWidth = kPacketSize<T>;
  /// A thread owns one packet of rows in each half of the tile, and likewise of columns, so that the
  /// packets of neighboring threads are neighbors: no bank conflicts, and coalesced stores.
  static constexpr int kOwned = 2 * kWidth;
  static constexpr int kPoints = kSide * kOwned;
  static constexpr int kDepth = 8;

  using Line = Packet<T, kWidth>[2 * kSide];  ///< One value for each point of a tile.

  /// Side 0 is x and side 1 is z.
  struct Stages {
    Line biases[2];
    Line coordinates[2][2][kDepth];  ///< [stage][side][feature]
  };

  T values[kOwned][kOwned];  ///< [column][row]

  __device__ static int row_group() { return thread_rank() % kSide; }
  __device__ static int column_group() { return thread_rank() / kSide; }

  /// The place within the tile of a group's `index`-th row or column.
  __device__ static int place(int group, int index) {
    return (index / kWidth * kSide + group) * kWidth + index % kWidth;
  }

  __device__ static T& at(Line& line, int point) { return line[point / kWidth].values[point % kWidth]; }

  __device__ static void read(const Line& line, int group, T (&owned)[kOwned]) {
    const Packet<T, kWidth> halves[2] = {line[group], line[kSide + group]};
#pragma unroll
    for (int i = 0; i < kOwned; ++i) owned[i] = halves[i / kWidth].values[i % kWidth];
  }

  /// Calls body(value, row index, column index) on the thread's values.
  template <class Body>
  __device__ __forceinline__ void for_each(Body body) {
#pragma unroll
    for (int j = 0; j < kOwned; ++j) {
#pragma unroll
      for (int i = 0; i < kOwned; ++i) body(values[j][i], i, j);
    }
  }

  /// Points past the end count as the origin. The whole block calls this, and passes a barrier before
  /// calling it again. Shared memory written before the call is visible after it.
  template <class KernelFormula>
  __device__ __forceinline__ void evaluate(const KernelFormula& formula, const Points<T>& x, Index first_row,
                                           const Points<T>& z, Index first_column, int features) {
    Stages& stages = shared<Stages>();
    const Loader loader = Loader::side() == 0 ? Loader(x, first_row) : Loader(z, first_column);
    if (Loader::first_feature() == 0) loader.load(stages.biases[Loader::side()], features);
    loader.load_stage(stages.coordinates[0], 0, features);
    wait_for_copies();
    __syncthreads();

    combine(stages.biases[0], stages.biases[1], [&](T& sum, T a, T b) { sum = formula.start(a, b); });
    for (int first = 0, stage = 0;; first += kDepth, stage ^= 1) {
      const auto step = [&](int k) {
        combine(stages.coordinates[stage][0][k], stages.coordinates[stage][1][k],
                [&](T& sum, T a, T b) { sum = formula.step(sum, a, b); });
      };
      if (first + kDepth >= features) {
#pragma unroll 1
        for (int k = 0; k < features - first; ++k) step(k);
        break;
      }
      loader.load_stage(stages.coordinates[stage ^ 1], first + kDepth, features);
#pragma unroll
      for (int k = 0; k < kDepth; ++k) step(k);
      wait_for_copies();
      __syncthreads();
    }
    for_each([&](T& sum, int, int) { sum = formula.value(sum); });
  }

 private:
  /// Half of the block loads each side, a thread always the same point.
  struct Loader {
    const T* source;  ///< Null past the end.
    Index stride;

    __device__ Loader(const Points<T>& points, Index first)
        : source(first + point() < points.count ? &points.values[first + point()] : nullptr),
          stride(points.values.stride) {}

    __device__ static int side() { return thread_rank() / (kThreads / 2); }
    __device__ static int point() { return thread_rank() % kPoints; }
    __device__ static int first_feature() { return thread_rank() % (kThreads / 2) / kPoints; }

    __device__ void load(Line& line, int feature) const {
      if (source != nullptr) {
        copy_async(&at(line, point()), source + feature * stride);
      } else {
        at(line, point()) = 0;
      }
    }

    __device__ void load_stage(Line (&stage)[2][kDepth], int first, int features) const {
#pragma unroll 1
      for (int k = first_feature(); k < kDepth && first + k < features; k += kThreads / 2 / kPoints) {
        load(stage[side()][k], first + k);
      }
    }
  };

  template <class Body>
  __device__ __forceinline__ void combine(const Line& x_line, const Line& z_line, Body body) {
    T x[kOwned];
    T z[kOwned];
    read(x_line, row_group(), x);
    read(z_line, column_group(), z);
    for_each([&](T& sum, int i, int j) { body(sum, x[i], z[j]); });
  }
};

/// Features index shared memory, so kernels take their number in 32 bits.
inline int feature_count(Index features) {
  if (features >= INT_MAX / 2) throw DataError("there are too many features for the CUDA backend");
  return static_cast<int>(features);
}

}  // namespace greedy::cuda
