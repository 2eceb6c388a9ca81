// Matrix products that fit the cache, straight from their operands. BLAS would clear the output and pack both
// sides first, which at these sizes takes as long as the arithmetic.
#include <algorithm>

#include "cpu/small_product.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/small_product.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace greedy::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<double, kLeastSmallProductRows> kTag;
constexpr Index kLanes = hn::MaxLanes(kTag);
constexpr Index kMostVectors = 3;

/// A few vectors' worth of the product's rows. The last vector ends with them, so it may overlap the one
/// before.
struct Strip {
  Index rows;
  Index depth;
  const double* a;
  Index a_stride;
  const double* b;
  Index b_down;
  Index b_across;
  double alpha;
  double beta;
  Elements<double> out;

  template <int kVectors, int kColumns>
  HWY_INLINE void multiply_block(Index column) const {
    const auto at = [&](int v) { return v + 1 < kVectors ? v * kLanes : rows - kLanes; };
    hn::Vec<decltype(kTag)> sums[kColumns][kVectors];
    const auto for_each = [&](auto body) __attribute__((always_inline)) HWY_ATTR {
#pragma GCC unroll 4
      for (int j = 0; j < kColumns; ++j) {
#pragma GCC unroll 4
        for (int v = 0; v < kVectors; ++v) body(sums[j][v], at(v), column + j);
      }
    };
    for_each([](auto& sum, Index, Index) HWY_ATTR { sum = hn::Zero(kTag); });
    for (Index k = 0; k < depth; ++k) {
      for_each([&](auto& sum, Index i, Index j) HWY_ATTR {
        sum = hn::MulAdd(hn::LoadU(kTag, a + i + k * a_stride), hn::Set(kTag, b[k * b_down + j * b_across]),
                         sum);
      });
    }
    for_each([&](auto& sum, Index, Index) HWY_ATTR { sum = hn::Mul(sum, hn::Set(kTag, alpha)); });
    if (beta != 0) {
      for_each([&](auto& sum, Index i, Index j)
                   HWY_ATTR { sum = hn::MulAdd(hn::LoadU(kTag, &out(i, j)), hn::Set(kTag, beta), sum); });
    }
    for_each([&](auto sum, Index i, Index j) HWY_ATTR { hn::StoreU(sum, kTag, &out(i, j)); });
  }
};

template <int kVectors>
HWY_NOINLINE HWY_FLATTEN void multiply_strip(const Strip strip, Index columns) {
  Index column = 0;
  for (; column + 4 <= columns; column += 4) strip.multiply_block<kVectors, 4>(column);
  for (; column < columns; ++column) strip.multiply_block<kVectors, 1>(column);
}

}  // namespace

void multiply_in_strips(const Product<double>& product) {
  const Elements a(product.a);
  const Elements b(product.b);
  const Index rows = product.out.rows();
  const Index depth = product.depth();
  const bool turns_b = product.transpose_b == Transpose::yes;
  HWY_ALIGN double turned[kMostVectors * kLanes * kLargestSmallProductDepth];
  for (Index first = 0; first < rows;) {
    // A last strip of one vector would overlap rows that are already done.
    const Index left = ceil_div(rows - first, kLanes);
    const Index vectors = left == kMostVectors + 1 ? 2 : std::min(left, kMostVectors);
    const Index count = std::min(vectors * kLanes, rows - first);
    Strip strip{count,
                depth,
                turned,
                count,
                b.data,
                turns_b ? b.stride : 1,
                turns_b ? 1 : b.stride,
                product.alpha,
                product.beta,
                product.out.row_range(first, count)};
    if (product.transpose_a == Transpose::yes) {
      for (Index i = 0; i < count; ++i) {
        for (Index k = 0; k < depth; ++k) turned[i + k * count] = a(k, first + i);
      }
    } else {
      strip.a = &a(first, 0);
      strip.a_stride = a.stride;
    }
    (vectors == 3   ? multiply_strip<3>
     : vectors == 2 ? multiply_strip<2>
                    : multiply_strip<1>)(strip, product.out.columns());
    first += count;
  }
}

}  // namespace greedy::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace greedy::cpu {

HWY_EXPORT(multiply_in_strips);

void multiply_small(const Product<double>& product) { HWY_DYNAMIC_DISPATCH(multiply_in_strips)(product); }

}  // namespace greedy::cpu
#endif
