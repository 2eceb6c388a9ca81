// The symmetric eigenproblem for small matrices, by Householder reduction and the implicit QL algorithm
// (Golub and Van Loan, Matrix Computations, section 8.3). LAPACK spends most of such a call on overhead and
// on scalar rotations, and a sketch makes one every few rows.
#include <algorithm>
#include <array>
#include <cfloat>
#include <cmath>
#include <numeric>

#include "cpu/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small_eigen.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace greedy::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, 8> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);

/// Works on a copy that is scaled to a largest entry near 1, with columns padded by zeros to whole vectors.
class Solver {
 public:
  Solver(Matrix<const double> upper, double* workspace)
      : size_(upper.rows()), stride_(round_up(size_, 8)), a_(workspace), vectors_(a_ + size_ * stride_) {
    const Elements from(upper);
    double largest = DBL_MIN;
    for (Index j = 0; j < size_; ++j) {
      for (Index i = 0; i <= j; ++i) largest = std::max(largest, std::abs(from(i, j)));
    }
    unit_ = std::ldexp(1.0, std::ilogb(largest));
    const double scale = 1 / unit_;
    std::fill_n(workspace, 2 * size_ * stride_, 0.0);
    for (Index j = 0; j < size_; ++j) {
      for (Index i = 0; i <= j; ++i) a_[i + j * stride_] = a_[j + i * stride_] = scale * from(i, j);
      vectors_[j + j * stride_] = 1;
    }
  }

  void tridiagonalize() {
    for (Index k = 0; k < size_; ++k) {
      diagonal_[k] = a_[k + k * stride_];
      off_diagonal_[k] = k + 1 < size_ ? reflect(k) : 0;
    }
  }

  /// Returns false if it does not converge.
  bool diagonalize() {
    constexpr int kMostSweeps = 60;
    // Every sweep adds rounding in proportion to the whole matrix, so nothing smaller can be resolved.
    double norm = 0;
    for (Index i = 0; i < size_; ++i) {
      norm = std::max(norm, std::abs(diagonal_[i]) + std::abs(off_diagonal_[i]));
    }
    const double negligible = DBL_EPSILON * norm;

    for (Index first = 0; first < size_; ++first) {
      for (int sweeps = 0;; ++sweeps) {
        Index last = first;
        while (last + 1 < size_ && std::abs(off_diagonal_[last]) > negligible) ++last;
        if (last == first) break;
        if (sweeps == kMostSweeps) return false;
        sweep(first, last);
      }
    }
    return true;
  }

  void write(Elements<double> vectors, Elements<double> values) const {
    std::array<int, kLargestSmallEigenproblem> order;
    std::iota(order.begin(), order.begin() + size_, 0);
    std::sort(order.begin(), order.begin() + size_,
              [&](int i, int j) { return diagonal_[i] < diagonal_[j]; });
    for (Index j = 0; j < size_; ++j) {
      values[j] = unit_ * diagonal_[order[j]];
      std::copy_n(vectors_ + order[j] * stride_, size_, &vectors(0, j));
    }
  }

 private:
  using Column = std::array<double, kLargestSmallEigenproblem>;

  /// Zeroes column k below its subdiagonal with H = I - beta v v'. Returns the new subdiagonal entry.
  double reflect(Index k) {
    const Index next = k + 1;
    double* v = a_ + k * stride_;
    const double rest = std::inner_product(v + next + 1, v + size_, v + next + 1, 0.0);
    if (rest < DBL_MIN / DBL_EPSILON) return v[next];
    const double entry = -std::copysign(std::sqrt(v[next] * v[next] + rest), v[next]);
    std::fill_n(v, next, 0.0);
    v[next] -= entry;
    const double beta = -1 / (entry * v[next]);

    // H A H = A - v p' - p v', with p = beta A v - (beta^2 v'A v / 2) v. Rows above `top` are finished.
    const Index top = next / 8 * 8;
    alignas(64) Column p;
    multiply(a_, top, next, v, beta, p.data());
    const double correction = beta / 2 * std::inner_product(v + next, v + size_, p.data() + next, 0.0);
    for (Index i = top; i < stride_; ++i) p[i] -= correction * v[i];
    subtract_outer(a_, top, next, v, p.data());
    subtract_outer(a_, top, next, p.data(), v);

    multiply(vectors_, 0, next, v, beta, p.data());
    subtract_outer(vectors_, 0, next, p.data(), v);
    return entry;
  }

  /// out = factor M x, on the rows from `top` and the columns from `left`.
  void multiply(const double* matrix, Index top, Index left, const double* x, double factor,
                double* out) const {
    for (Index i = top; i < stride_; i += kLanes) {
      auto sum = hn::Zero(kTag);
      for (Index j = left; j < size_; ++j) {
        sum = hn::MulAdd(hn::LoadU(kTag, matrix + i + j * stride_), hn::Set(kTag, x[j]), sum);
      }
      hn::StoreU(hn::Mul(sum, hn::Set(kTag, factor)), kTag, out + i);
    }
  }

  /// M -= x y', on the same part.
  void subtract_outer(double* matrix, Index top, Index left, const double* x, const double* y) const {
    for (Index i = top; i < stride_; i += kLanes) {
      const auto part = hn::LoadU(kTag, x + i);
      double* entries = matrix + i + left * stride_;
      for (Index j = left, end = size_, step = stride_; j < end; ++j, entries += step) {
        hn::StoreU(hn::NegMulAdd(part, hn::Set(kTag, y[j]), hn::LoadU(kTag, entries)), kTag, entries);
      }
    }
  }

  /// One QL step with Wilkinson's shift on the unreduced block [first, last], chasing the bulge upward.
  void sweep(Index first, Index last) {
    Column& d = diagonal_;
    Column& e = off_diagonal_;
    const double gap = (d[first + 1] - d[first]) / (2 * e[first]);
    const double shift = d[first] - e[first] / (gap + std::copysign(std::sqrt(gap * gap + 1), gap));
    double pivot = d[last] - shift;
    double sine = 1;
    double cosine = 1;
    double moved = 0;
    for (Index i = last - 1; i >= first; --i) {
      const double bulge = sine * e[i];
      const double coupling = cosine * e[i];
      const double squared = bulge * bulge + pivot * pivot;
      // The division and the root overlap; one after the other, they would be most of the time.
      const double length = e[i + 1] = std::sqrt(squared);
      const bool vanished = squared < DBL_MIN;
      const double inverse = length * (1 / squared);
      sine = vanished ? 0 : bulge * inverse;
      cosine = vanished ? 1 : pivot * inverse;
      const double lower = d[i + 1] - moved;
      const double transfer = (d[i] - lower) * sine + 2 * coupling * cosine;
      moved = sine * transfer;
      d[i + 1] = lower + moved;
      pivot = cosine * transfer - coupling;
      rotate(i, sine, cosine);
    }
    d[first] -= moved;
    e[first] = pivot;
    e[last] = 0;
  }

  HWY_INLINE void rotate(Index column, double sine, double cosine) const {
    const auto s = hn::Set(kTag, sine);
    const auto c = hn::Set(kTag, cosine);
    double* left = vectors_ + column * stride_;
    double* right = left + stride_;
    for (const double* end = right; left != end; left += kLanes, right += kLanes) {
      const auto x = hn::LoadU(kTag, left);
      const auto y = hn::LoadU(kTag, right);
      hn::StoreU(hn::NegMulAdd(s, y, hn::Mul(c, x)), kTag, left);
      hn::StoreU(hn::MulAdd(s, x, hn::Mul(c, y)), kTag, right);
    }
  }

  Index size_;
  Index stride_;
  double* a_;
  double* vectors_;
  double unit_ = 1;
  Column diagonal_;
  Column off_diagonal_;
};

}  // namespace

bool solve_small(Matrix<double> a, Vector<double> eigenvalues, double* workspace) {
  Solver solver(a, workspace);
  solver.tridiagonalize();
  if (!solver.diagonalize()) return false;
  solver.write(a, eigenvalues);
  return true;
}

}  // namespace greedy::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace greedy::cpu {

HWY_EXPORT(solve_small);

bool small_symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues, double* workspace) {
  return HWY_DYNAMIC_DISPATCH(solve_small)(a, eigenvalues, workspace);
}

}  // namespace greedy::cpu
#endif
