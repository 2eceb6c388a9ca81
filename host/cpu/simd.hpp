// The vectorized inner loops, each dispatched at run time to the best instruction set. They run on one
// thread, on data that the caller has packed.
#pragma once

#include "backend/batch_routines.hpp"
#include "backend/pairs.hpp"

namespace greedy::cpu {

/// Points are packed in groups, as [group][coordinate, then bias][point]. One set lies along the vector
/// lanes, with a cache line to a group; the points of the other are broadcast, a group at a time.
template <class T>
inline constexpr Index kLaneGroup = 64 / sizeof(T);
inline constexpr Index kBroadcastGroup = 4;
/// The most lane points that any instruction set takes at once. They are padded with zeros to a multiple of
/// it.
template <class T>
inline constexpr Index kLaneRun = 4 * kLaneGroup<T>;

/// The block of a kernel matrix between two runs of packed points.
template <class T>
struct Tile {
  KernelForm form;
  Index features;
  const T* lanes;
  Index lane_count;
  const T* broadcast;
  Index broadcast_count;
};

/// What to add up over a tile. Each array is padded like the points, the weights with zeros. A direction
/// whose sums are null is skipped.
template <class T>
struct TileSums {
  Entries entries;
  const T* broadcast_weights;
  T* lane_sums;  ///< += K broadcast_weights
  const T* lane_weights;
  double* broadcast_sums;  ///< += K' lane_weights
};

/// out(lane, broadcast) = K
template <class T>
void store_tile(const Tile<T>& tile, Elements<T> out);

/// values(lane, broadcast) *= the profile's slope
void scale_tile_by_slopes(const Tile<double>& tile, Elements<double> values);

template <class T>
void sum_tile(const Tile<T>& tile, const TileSums<T>& sums);

/// out = A' v
template <class T>
void dot_columns(Matrix<const T> a, const T* v, double* out);

/// sums += A weights
struct Combination {
  const double* weights = nullptr;
  float* sums = nullptr;
};

/// `dot_columns` and a combination of the same columns, in one pass.
void dot_and_combine_columns(Matrix<const std::uint16_t> a, const float* v, double* out,
                             Combination combination);

void run_routine(const Routine& routine);
void run_routine(const BatchRoutine& routine, Index item);

/// Beyond this, LAPACK's divide and conquer is faster.
inline constexpr Index kLargestSmallEigenproblem = 96;

/// `Backend::symmetric_eigen` up to that size n, with a workspace of 2 n (n + 7). If it does not converge, it
/// returns false and leaves A as it was.
bool small_symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues, double* workspace);

const char* instruction_set();

}  // namespace greedy::cpu
