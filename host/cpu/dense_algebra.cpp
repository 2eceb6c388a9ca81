#include "cpu/dense_algebra.hpp"

#include <dlfcn.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "cpu/fortran.hpp"
#include "cpu/simd.hpp"
#include "cpu/small_product.hpp"
#include "greedy/error.hpp"

namespace greedy::cpu {
namespace {

/// A size as BLAS takes it: a pointer to a 32-bit integer.
class Int {
 public:
  explicit Int(Index value) : value_(static_cast<int>(value)) {
    if (!std::in_range<int>(value)) {
      throw DataError("a size of " + std::to_string(value) + " exceeds the 32-bit integers of BLAS");
    }
  }
  operator const int*() const { return &value_; }

 private:
  int value_;
};

/// An OpenMP BLAS takes its thread count from the calling thread. Small calls are faster on one.
class BlasThreads {
 public:
  BlasThreads(const Threads& threads, double multiply_adds) {
    omp_set_num_threads(multiply_adds < 1e6 ? 1 : threads.count());
  }
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;
  ~BlasThreads() { omp_set_num_threads(previous_); }

 private:
  int previous_ = omp_get_max_threads();
};

double volume(Index a, Index b, Index c) {
  return static_cast<double>(a) * static_cast<double>(b) * static_cast<double>(c);
}

const char* flag(Transpose transpose) { return transpose == Transpose::yes ? "T" : "N"; }

template <class T>
void call_blas(const Product<T>& product) {
  const auto& [a_matrix, b_matrix, out_matrix, transpose, alpha, beta, transpose_b] = product;
  const Elements a(a_matrix);
  const Elements b(b_matrix);
  const Elements out(out_matrix);
  const auto gemm = [&](auto routine) {
    routine(flag(transpose), flag(transpose_b), Int(out_matrix.rows()), Int(out_matrix.columns()),
            Int(product.depth()), &alpha, a.data, Int(a.stride), b.data, Int(b.stride), &beta, out.data,
            Int(out.stride), 1, 1);
  };
  if constexpr (std::is_same_v<T, float>) {
    gemm(sgemm_);
  } else if (out_matrix.columns() > 1 || transpose_b == Transpose::yes) {
    gemm(dgemm_);
  } else {
    dgemv_(flag(transpose), Int(a_matrix.rows()), Int(a_matrix.columns()), &alpha, a.data, Int(a.stride),
           b.data, Int(1), &beta, out.data, Int(1));
  }
}

/// Before workers narrow the sizes, since they must not throw.
template <class T>
void check_strides(const Product<T>& product) {
  static_cast<void>(
      Int(std::max({Elements(product.a).stride, Elements(product.b).stride, Elements(product.out).stride})));
}

constexpr Index kLargestThinDepth = 128;

/// Takes the product, and returns true, if it is too small to repay BLAS's preparations.
bool multiply_if_small(const Product<double>& product) {
  constexpr double kLargestVolume = 300'000;
  // A transposed A is either copied, which a few columns repay, or read once for each column.
  constexpr Index kLeastColumnsToTurn = 4;
  constexpr Index kMostColumnsByDots = 8;
  constexpr Index kMostDots = 128;
  const Index rows = product.out.rows();
  const Index columns = product.out.columns();
  if (volume(rows, columns, product.depth()) > kLargestVolume) return false;
  const bool turns_a = product.transpose_a == Transpose::yes;
  if (rows >= kLeastSmallProductRows && product.depth() <= kLargestSmallProductDepth &&
      (!turns_a || columns >= kLeastColumnsToTurn)) {
    multiply_small(product);
    return true;
  }
  if (!turns_a || product.transpose_b == Transpose::yes || rows > kMostDots || columns > kMostColumnsByDots)
    return false;
  std::array<double, kMostDots> dots;
  for (Index j = 0; j < columns; ++j) {
    dot_columns(product.a, &Elements(product.b)(0, j), dots.data());
    double* out = &Elements(product.out)(0, j);
    for (Index i = 0; i < rows; ++i)
      out[i] = product.alpha * dots[i] + (product.beta == 0 ? 0 : product.beta * out[i]);
  }
  return true;
}

}  // namespace

// BLAS divides the output among its threads, but a Gram matrix of tall columns has too little of it.
template <class T, class Body>
void DenseAlgebra::sum_over_rows(int workers, Index depth, T beta, Matrix<T> out, bool upper_only,
                                 Body body) {
  const Index rows = out.rows();
  const Index columns = out.columns();
  T* partials = reals_.reserve<T>(workers * rows * columns);
  Threads::split(workers, depth, 16, [&](int worker, Index first, Index end) {
    body(first, end - first, Matrix<T>(partials + worker * rows * columns, rows, columns, rows));
  });
  for (Index j = 0; j < columns; ++j) {
    T* sums = &Elements(out)(0, j);
    const Index count = upper_only ? j + 1 : rows;
    for (Index i = 0; i < count; ++i) sums[i] = beta == 0 ? 0 : beta * sums[i];
    for (int worker = 0; worker < workers; ++worker) {
      for (Index i = 0; i < count; ++i) sums[i] += partials[(worker * columns + j) * rows + i];
    }
  }
}

// OpenBLAS's own threads would allocate, which a learner's single rows must not.
template <class T>
void DenseAlgebra::add_outer_products(const Product<T>& product) {
  const Index rows = product.out.rows();
  const Index columns = product.out.columns();
  check_strides(product);
  const BlasThreads one_each(threads_, 0);
  const int workers = threads_.workers_for(volume(rows, columns, product.depth() + 3) / 4, columns / 16);
  Threads::split(workers, columns, 8, [&](int, Index first, Index end) {
    Product<T> share = product;
    share.b = product.b.row_range(first, end - first);
    share.out = product.out.column_range(first, end - first);
    if (share.depth() > 1 || share.beta != 0) return call_blas(share);
    // BLAS would clear the output first, and then read it back.
    const T* a = Elements(share.a).data;
    for (Index j = 0; j < end - first; ++j) {
      const T factor = share.alpha * Elements(share.b)[j];
      std::transform(a, a + rows, &Elements(share.out)(0, j), [=](T value) { return factor * value; });
    }
  });
}

template <class T>
void DenseAlgebra::multiply(const Product<T>& product) {
  if constexpr (std::is_same_v<T, double>) {
    if (multiply_if_small(product)) return;
  }
  const Index rows = product.out.rows();
  const Index columns = product.out.columns();
  const Index depth = product.depth();
  const double work = volume(rows, columns, depth);
  if (product.transpose_a == Transpose::no && product.transpose_b == Transpose::yes &&
      depth <= kLargestThinDepth)
    return add_outer_products(product);
  const bool tall = product.transpose_a == Transpose::yes && product.transpose_b == Transpose::no &&
                    depth >= 16 * std::max(rows, columns);
  const int workers = tall ? threads_.workers_for(work / 4, depth / 64) : 1;
  if (workers == 1) {
    const BlasThreads blas_threads(threads_, work);
    return call_blas(product);
  }

  check_strides(product);
  sum_over_rows(workers, depth, product.beta, product.out, /*upper_only=*/false,
                [&](Index first, Index count, Matrix<T> partial) {
                  call_blas<T>({product.a.row_range(first, count), product.b.row_range(first, count), partial,
                                Transpose::yes, product.alpha});
                });
}

template void DenseAlgebra::multiply(const Product<float>&);
template void DenseAlgebra::multiply(const Product<double>&);

void DenseAlgebra::gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out) {
  const Int size(a.columns());
  const Int stride{Elements(a).stride};
  const auto call = [&](Index first, Index count, Matrix<double> sums, double keep = 0) {
    dsyrk_("U", "T", size, Int(count), &alpha, &Elements(a)[first], stride, &keep, Elements(sums).data,
           Int(Elements(sums).stride));
  };
  const double work = volume(a.rows(), a.columns(), a.columns()) / 2;
  const int workers = a.rows() >= 4 * a.columns() ? threads_.workers_for(work / 4, a.rows() / 64) : 1;
  if (workers > 1) return sum_over_rows(workers, a.rows(), beta, out, /*upper_only=*/true, call);
  const BlasThreads blas_threads(threads_, work);
  call(0, a.rows(), out, beta);
}

bool DenseAlgebra::cholesky(Matrix<double> a) {
  const BlasThreads blas_threads(threads_,
                                 a.rows() < 640 ? 0 : volume(a.rows(), a.rows(), a.rows()) / 6);  // Measured.
  int info = 0;
  dpotrf_("U", Int(a.rows()), Elements(a).data, Int(Elements(a).stride), &info);
  // OpenBLAS takes NaN for a positive pivot.
  for (Index i = 0; i < a.rows() && info == 0; ++i) {
    if (!std::isfinite(Elements(a)(i, i))) return false;
  }
  return info == 0;
}

void DenseAlgebra::solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b) {
  const BlasThreads blas_threads(threads_, volume(b.rows(), b.rows(), b.columns()) / 2);
  const double one = 1;
  dtrsm_("L", "U", flag(transpose), "N", Int(b.rows()), Int(b.columns()), &one, Elements(r).data,
         Int(Elements(r).stride), Elements(b).data, Int(Elements(b).stride));
}

void DenseAlgebra::symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues) {
  const Index n = a.rows();
  if (n <= kLargestSmallEigenproblem &&
      small_symmetric_eigen(a, eigenvalues, reals_.reserve<double>(2 * n * (n + 7)))) {
    return;
  }
  const BlasThreads blas_threads(threads_, volume(n, n, n) / 8);
  // LAPACK's minimum, plus room for its blocked steps.
  const Index real_count = 2 * n * n + 70 * n + 1;
  const Index integer_count = 5 * n + 3;
  int info = 0;
  dsyevd_("V", "U", Int(n), Elements(a).data, Int(Elements(a).stride), Elements(eigenvalues).data,
          reals_.reserve<double>(real_count), Int(real_count), integers_.reserve<int>(integer_count),
          Int(integer_count), &info);
  if (info != 0) throw DeviceError("LAPACK's dsyevd failed with info = " + std::to_string(info));
}

void DenseAlgebra::singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values) {
  const Index n = a.columns();
  const BlasThreads blas_threads(threads_, volume(a.rows(), n, n) / 8);
  // Enough for LAPACK's fastest path, through a QR factorization.
  const Index real_count = n * n + 70 * (a.rows() + 2 * n);
  int info = 0;
  dgesvd_("S", "N", Int(a.rows()), Int(n), Elements(a).data, Int(Elements(a).stride), Elements(values).data,
          Elements(vectors).data, Int(Elements(vectors).stride), nullptr, Int(1),
          reals_.reserve<double>(real_count), Int(real_count), &info);
  if (info != 0) throw DeviceError("LAPACK's dgesvd failed with info = " + std::to_string(info));
}

std::string DenseAlgebra::library() {
  if (void* configuration = dlsym(RTLD_DEFAULT, "openblas_get_config")) {
    return reinterpret_cast<const char* (*)()>(configuration)();
  }
  Dl_info origin{};
  return dladdr(reinterpret_cast<void*>(&dgemm_), &origin) != 0 ? origin.dli_fname : "an unknown BLAS";
}

}  // namespace greedy::cpu
