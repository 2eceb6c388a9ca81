#pragma once

#include "cuda/dense_algebra.hpp"

namespace greedy::cuda {

/// `Backend::kernel_product` through cuBLAS. Returns false, having done nothing, where the fused kernels are
/// the better choice.
template <class T>
bool product_by_gemm(Gpu& gpu, DenseAlgebra& dense, const Pairs<T>& pairs, Entries entries,
                     Vector<const double> v, Vector<double> out);

}  // namespace greedy::cuda
