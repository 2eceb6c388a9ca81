#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "cpu/threads.hpp"
#include "cpu/workspace.hpp"

namespace greedy::cpu {

/// Packs points, cuts kernel matrices into cache-sized tiles and shares them among threads.
class KernelEngine {
 public:
  /// Long calls ask `check_interrupt` between their panels.
  KernelEngine(Threads threads, std::function<void()> check_interrupt)
      : threads_(threads), check_interrupt_(std::move(check_interrupt)) {}

  template <class T>
  void block(const Pairs<T>& pairs, Matrix<T> out);

  void scale_by_slopes(const Pairs<double>& pairs, Matrix<double> values);

  template <class T>
  void product(const Pairs<T>& pairs, Entries entries, Vector<const double> v, Vector<double> out);

  template <class T>
  void sweep(Matrix<const T> a, Vector<const double> v, Vector<double> out);

  void sweep_both_ways(const TwoWaySweep& sweep);

  void squared_column_norms(Matrix<const double> a, Vector<double> out);

 private:
  /// Calls body(first, end) on shares of a stored matrix's columns.
  template <class Body>
  void split_columns(Index rows, Index columns, Body body) const;

  template <class T>
  class Tiling;

  /// Calls run(totals) with a column of zeros for each worker, and writes the columns' sum to `out`.
  template <class Run>
  void sum_over_workers(int workers, Vector<double> out, Run run);

  /// v in precision T, padded with zeros to whole lane runs.
  template <class T>
  const T* pack_weights(Vector<const double> v);

  Threads threads_;
  std::function<void()> check_interrupt_;
  Workspace broadcast_points_;
  Workspace lane_panels_;
  Workspace weights_;
  Workspace partial_sums_;
};

}  // namespace greedy::cpu
