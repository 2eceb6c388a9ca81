// A' v and A w from one read of a 16-bit matrix. A block is one warp with a square tile: each lane keeps the
// sums of one packet of rows, and the lanes add up each column with shuffles.
#include <algorithm>

#include "cuda/launch.cuh"
#include "cuda/primitives.hpp"

namespace greedy::cuda {
namespace {

constexpr int kLaneRows = kPacketSize<std::uint16_t>;
constexpr int kTileSide = kWarp * kLaneRows;
constexpr int kLoadsInFlight = 8;
static_assert(kTileSide <= kLongestSingleSum);

using LaneRows = Packet<std::uint16_t, kLaneRows>;

struct TwoWayJob {
  Elements<const std::uint16_t> a;
  Index rows;
  Index columns;
  bool aligned;
  Elements<const double> row_weights;
  Elements<const double> column_weights;
  Elements<double> column_partials;  ///< One column for each tile of rows.
  Elements<double> row_partials;     ///< One column for each tile of columns.

  /// Zero past the edges.
  __device__ LaneRows load(Index row, Index column) const {
    LaneRows packet{};
    if (column >= columns) return packet;
    if (aligned && row + kLaneRows <= rows) return *reinterpret_cast<const LaneRows*>(&a(row, column));
#pragma unroll
    for (int i = 0; i < kLaneRows; ++i) packet.values[i] = row + i < rows ? a(row + i, column) : 0;
    return packet;
  }
};

__global__ void __launch_bounds__(kWarp) two_way_kernel(TwoWayJob job) {
  const int lane = thread_rank();
  const Index row = Index{blockIdx.x} * kTileSide + Index{lane} * kLaneRows;
  const Index start = Index{blockIdx.y} * kTileSide;
  float row_weights[kLaneRows];
  float row_sums[kLaneRows] = {};
#pragma unroll
  for (int i = 0; i < kLaneRows; ++i) {
    row_weights[i] = row + i < job.rows ? static_cast<float>(job.row_weights[row + i]) : 0;
  }

  for (Index first = start; first < std::min(start + kTileSide, job.columns); first += kLoadsInFlight) {
    LaneRows packets[kLoadsInFlight];
#pragma unroll
    for (int j = 0; j < kLoadsInFlight; ++j) packets[j] = job.load(row, first + j);
    // Lane j looks after column j.
    const bool has_column = lane < kLoadsInFlight && first + lane < job.columns;
    const float own_weight = has_column ? static_cast<float>(job.column_weights[first + lane]) : 0;
    float own_sum = 0;
#pragma unroll
    for (int j = 0; j < kLoadsInFlight; ++j) {
      const float weight = __shfl_sync(kAllLanes, own_weight, j);
      float sum = 0;
#pragma unroll
      for (int i = 0; i < kLaneRows; ++i) {
        const float entry = packets[j].values[i];
        sum += entry * row_weights[i];
        row_sums[i] += entry * weight;
      }
      sum = warp_sum(sum);
      if (lane == j) own_sum = sum;
    }
    if (has_column) job.column_partials(first + lane, blockIdx.x) = own_sum;
  }
#pragma unroll
  for (int i = 0; i < kLaneRows; ++i) {
    if (row + i < job.rows) job.row_partials(row + i, blockIdx.y) = row_sums[i];
  }
}

}  // namespace

void sweep_both_ways(Gpu& gpu, const TwoWaySweep& sweep) {
  const Index rows = sweep.a.rows();
  const Index columns = sweep.a.columns();
  const Grid tiles{ceil_div(rows, kTileSide), ceil_div(columns, kTileSide)};
  auto* room = gpu.workspace<double>(columns * tiles.x + rows * tiles.y);
  const Matrix<double> column_partials(room, columns, tiles.x, columns);
  const Matrix<double> row_partials(room + columns * tiles.x, rows, tiles.y, rows);
  const Elements a(sweep.a);
  launch(gpu, two_way_kernel, tiles, kWarp,
         {a, rows, columns, packet_aligned(a.data, a.stride), sweep.row_weights, sweep.column_weights,
          column_partials, row_partials});
  sum_partials(gpu, column_partials, sweep.column_sums);
  sum_partials(gpu, row_partials, sweep.row_sums);
}

}  // namespace greedy::cuda
