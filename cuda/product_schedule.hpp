#pragma once

#include <algorithm>

#include "backend/portable.hpp"

namespace greedy::cuda {

/// Which block of a fused product evaluates which tiles, and where it adds its sums, so that no two blocks
/// of a launch write the same address. That needs no atomics, and gives the same bits on every run.
///
/// Each row tile takes a number of steps, one per column tile. If the matrix is symmetric, step s pairs row
/// tile I with column tile (I + s) mod tiles and also serves the mirrored tile, so half of the steps do.
/// Within one step the column tiles are all different.
///
/// Block (I, chunk) takes a run of steps. It adds its row sums to column `chunk` of a matrix of partial
/// sums, and each step's mirrored sums to a further column of that step's own.
struct ProductSchedule {
  // Counts of tiles fit in 32 bits, which spares the kernels registers.
  bool symmetric;
  int row_tiles;
  int steps;
  int steps_per_launch;
  int steps_per_block;
  int chunks;

  /// `wanted_blocks` would fill the GPU many times over. Partial sums take at most `most_slots` columns,
  /// or the two that are the least possible.
  static ProductSchedule plan(Index row_tiles, Index column_tiles, bool symmetric, Index wanted_blocks,
                              Index most_slots) {
    constexpr Index kMostChunks = 4096;
    const Index steps = symmetric ? row_tiles / 2 + 1 : column_tiles;
    const Index wanted_chunks = std::min(ceil_div(wanted_blocks, row_tiles), kMostChunks);
    const Index most_chunks = std::clamp<Index>(symmetric ? most_slots / 2 : most_slots, 1, wanted_chunks);
    const Index most_steps = symmetric ? std::max<Index>(most_slots - most_chunks, 1) : steps;
    const Index steps_per_launch = ceil_div(steps, ceil_div(steps, most_steps));
    const Index steps_per_block = ceil_div(steps_per_launch, most_chunks);
    return {symmetric,
            static_cast<int>(row_tiles),
            static_cast<int>(steps),
            static_cast<int>(steps_per_launch),
            static_cast<int>(steps_per_block),
            static_cast<int>(ceil_div(steps_per_launch, steps_per_block))};
  }

  [[nodiscard]] int slots() const { return chunks + (symmetric ? steps_per_launch : 0); }

  /// The steps of a block, in the launch that starts at step `launch_step`.
  [[nodiscard]] GREEDY_SHARED int first_step(int launch_step, int chunk) const {
    return launch_step + chunk * steps_per_block;
  }
  [[nodiscard]] GREEDY_SHARED int end_step(int launch_step, int chunk, int row_tile) const {
    // With an even number of tiles, the last step would meet each pair from both ends.
    const bool skips_last = symmetric && row_tiles % 2 == 0 && row_tile >= row_tiles / 2;
    return std::min(std::min(first_step(launch_step, chunk + 1), launch_step + steps_per_launch),
                    steps - (skips_last ? 1 : 0));
  }

  [[nodiscard]] GREEDY_SHARED int column_tile(int row_tile, int step) const {
    if (!symmetric) return step;
    return row_tile + step - (row_tile + step >= row_tiles ? row_tiles : 0);
  }

  /// Step 0 is the diagonal, which is its own mirror image.
  [[nodiscard]] GREEDY_SHARED bool mirrors(int step) const { return symmetric && step > 0; }
  [[nodiscard]] GREEDY_SHARED int mirror_slot(int launch_step, int step) const {
    return chunks + step - launch_step;
  }
};

}  // namespace greedy::cuda
