// The custom kernels behind `Backend`, which documents them. Each only queues work, unless it returns a
// value.
#pragma once

#include "backend/backend.hpp"
#include "cuda/gpu.hpp"

namespace greedy::cuda {

void for_each(Gpu& gpu, Index rows, Index columns, const Map& map);
Tally reduce(Gpu& gpu, Index rows, const Reduction& reduction);

void run(Gpu& gpu, const Routine& routine);
void run_each(Gpu& gpu, Index items, const BatchRoutine& routine);

/// out[i] = the sum of row i of `partials`, in a fixed order.
void sum_partials(Gpu& gpu, Matrix<const double> partials, Vector<double> out);

template <class T>
void kernel_block(Gpu& gpu, const Pairs<T>& pairs, Matrix<T> out);

void scale_by_slopes(Gpu& gpu, const Pairs<double>& pairs, Matrix<double> values);

template <class T>
void kernel_product(Gpu& gpu, const Pairs<T>& pairs, Entries entries, Vector<const double> v,
                    Vector<double> out);

template <class T>
void sweep(Gpu& gpu, Matrix<const T> a, Vector<const double> v, Vector<double> out);

void sweep_both_ways(Gpu& gpu, const TwoWaySweep& sweep);

void squared_column_norms(Gpu& gpu, Matrix<const double> a, Vector<double> out);

void transpose(Gpu& gpu, Matrix<double> square);

/// Replaces the upper triangle of A with that of A / scale + I, less entries far under rounding, where the
/// scale is the largest entry. The second undoes this on the eigenvalues.
void shift_spectrum(Gpu& gpu, Matrix<double> a, double* scale);
void unshift_spectrum(Gpu& gpu, Vector<double> eigenvalues, const double* scale);

void top(Gpu& gpu, Vector<const double> scores, Vector<Index> indices, Vector<double> values);

/// `top` by sorting everything, for counts too large for the partial sort.
void top_by_sorting(Gpu& gpu, Vector<const double> scores, Vector<Index> indices, Vector<double> values);

}  // namespace greedy::cuda
