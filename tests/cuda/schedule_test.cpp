// The fused product's launch geometry, at sizes that the emulator could never run.
#include <gtest/gtest.h>

#include <vector>

#include "cuda/product_schedule.hpp"

namespace greedy::cuda {
namespace {

constexpr Index kH100Blocks = Index{12} * 16 * 132;

/// Every tile must be served exactly once, and no partial sum written by two blocks of one launch.
void check_covers(Index row_tiles, Index column_tiles, bool symmetric, Index wanted_blocks,
                  Index most_slots) {
  SCOPED_TRACE(testing::Message() << row_tiles << " x " << column_tiles << " tiles, " << most_slots
                                  << " slots");
  const auto schedule = ProductSchedule::plan(row_tiles, column_tiles, symmetric, wanted_blocks, most_slots);
  ASSERT_LE(schedule.slots(), std::max<Index>(most_slots, 2));
  std::vector<char> served(row_tiles * column_tiles);
  for (int launch = 0; launch < schedule.steps; launch += schedule.steps_per_launch) {
    std::vector<char> writers(schedule.slots() * row_tiles);
    for (Index block = 0; block < row_tiles * schedule.chunks; ++block) {
      const auto row = static_cast<int>(block % row_tiles);
      const auto chunk = static_cast<int>(block / row_tiles);
      ++writers.at(chunk * row_tiles + row);
      for (int step = schedule.first_step(launch, chunk); step < schedule.end_step(launch, chunk, row);
           ++step) {
        const Index column = schedule.column_tile(row, step);
        ++served.at(row * column_tiles + column);
        if (!schedule.mirrors(step)) continue;
        ++served.at(column * column_tiles + row);
        ++writers.at(schedule.mirror_slot(launch, step) * row_tiles + column);
      }
    }
    ASSERT_EQ(std::ranges::max(writers), 1);
  }
  EXPECT_EQ(std::ranges::count(served, 1), std::ssize(served));
}

TEST(Schedule, CoversSmallMatrices) {
  for (Index tiles = 1; tiles <= 12; ++tiles) {
    for (const Index slots : {0, 2, 3, 5, 100}) {
      for (const Index blocks : {1, 20, 1000}) {
        check_covers(tiles, tiles, true, blocks, slots);
        check_covers(tiles, 13 - tiles, false, blocks, slots);
      }
    }
  }
}

TEST(Schedule, CoversAMillionRows) { check_covers(3907, 3907, true, kH100Blocks, 41); }

TEST(Schedule, FillsAnH100WithinTheGridsLimits) {
  for (const Index rows : {100'000, 1'000'000, 100'000'000}) {
    const Index tiles = ceil_div(rows, 256);
    const Index slots = (Index{320} << 20) / (8 * rows);
    for (const ProductSchedule& schedule : {ProductSchedule::plan(tiles, tiles, true, kH100Blocks, slots),
                                            ProductSchedule::plan(tiles, tiles, false, kH100Blocks, slots)}) {
      EXPECT_GE(schedule.row_tiles * schedule.chunks, kH100Blocks / 2);
    }
    EXPECT_LE(ProductSchedule::plan(1, tiles, false, kH100Blocks, 1'000'000).chunks, 65535);
  }
}

}  // namespace
}  // namespace greedy::cuda
