#include "cpu/simd.hpp"

#include <algorithm>
#include <limits>

#define GREEDY_INLINE_LAMBDA __attribute__((always_inline)) HWY_ATTR

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace greedy::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "backend/formulas-inl.hpp"
#include "cpu/simd_math-inl.hpp"

/// A block of kernel values that stays in registers, as in a GEMM micro-kernel: each coordinate that is
/// loaded serves several pairs. It takes half of the register file, and leaves the rest to the profile.
template <class T>
struct RegisterBlock {
  using Math = SimdMath<T>;
  static constexpr int kVectors = HWY_MAX_BYTES >= 64 || HWY_ARCH_ARM_A64 ? 4 : 2;
  static constexpr Index kPoints = kVectors * Math::kLanes;

  typename Math::Value values[kBroadcastGroup][kVectors];

  template <class Body>
  HWY_INLINE void for_each(Body body) {
#pragma GCC unroll 4
    for (int j = 0; j < kBroadcastGroup; ++j) {
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) body(values[j][i], i * Math::kLanes, j);
    }
  }

  template <class KernelFormula>
  HWY_INLINE void evaluate(const KernelFormula& formula, const Tile<T>& tile, Index lane, Index broadcast) {
    constexpr Index kGroup = kLaneGroup<T>;
    const Index features = tile.features;
    const T* x = tile.lanes + (lane & ~(kGroup - 1)) * (features + 1) + (lane & (kGroup - 1));
    const T* z = tile.broadcast + broadcast * (features + 1);
    const T* x_bias = x + features * kGroup;
    const auto load = [&](const T* from, Index i) GREEDY_INLINE_LAMBDA {
      return Math::load(from + i / kGroup * kGroup * (features + 1) + i % kGroup);
    };
    const T* z_bias = z + features * kBroadcastGroup;
    for_each([&](auto& sum, Index i, int j)
                 GREEDY_INLINE_LAMBDA { sum = formula.start(load(x_bias, i), Math::splat(z_bias[j])); });
    do {
      for_each([&](auto& sum, Index i, int j)
                   GREEDY_INLINE_LAMBDA { sum = formula.step(sum, load(x, i), Math::splat(z[j])); });
      x += kGroup;
      z += kBroadcastGroup;
    } while (x != x_bias);
    for_each([&](auto& sum, Index, int) GREEDY_INLINE_LAMBDA { sum = formula.value(sum); });
  }
};

/// With `kScale`, the values multiply what `out` holds instead of replacing it.
template <bool kScale, class T, class KernelFormula>
HWY_NOINLINE void store_values(const KernelFormula formula, const Tile<T> tile, Elements<T> out) {
  using Block = RegisterBlock<T>;
  for (Index column = 0; column < tile.broadcast_count; column += kBroadcastGroup) {
    for (Index row = 0; row < tile.lane_count; row += Block::kPoints) {
      Block block;
      block.evaluate(formula, tile, row, column);

      const Index rows = std::min(Block::kPoints, tile.lane_count - row);
      const Index columns = std::min(kBroadcastGroup, tile.broadcast_count - column);
      const bool whole = rows == Block::kPoints && columns == kBroadcastGroup;
      T edge[kBroadcastGroup * Block::kPoints];
      T* to = whole ? &out(row, column) : edge;
      const Index stride = whole ? out.stride : Block::kPoints;
      if (kScale && !whole) {
        std::fill(std::begin(edge), std::end(edge), T{0});
        for (Index j = 0; j < columns; ++j) std::copy_n(&out(row, column + j), rows, edge + j * stride);
      }
      block.for_each([&](auto value, Index i, int j) GREEDY_INLINE_LAMBDA {
        if (kScale) value = hn::Mul(value, SimdMath<T>::load(to + j * stride + i));
        SimdMath<T>::store(value, to + j * stride + i);
      });
      if (whole) continue;
      for (Index j = 0; j < columns; ++j) std::copy_n(edge + j * stride, rows, &out(row, column + j));
    }
  }
}

template <bool kToLanes, bool kToBroadcast, class T, class KernelFormula>
HWY_NOINLINE void sum_values(const KernelFormula formula, const Tile<T> tile, const TileSums<T> sums) {
  using Math = SimdMath<T>;
  using Block = RegisterBlock<T>;
  for (Index column = 0; column < tile.broadcast_count; column += kBroadcastGroup) {
    typename Math::Value column_sums[kBroadcastGroup];
    for (auto& sum : column_sums) sum = Math::splat(0);

    for (Index row = 0; row < tile.lane_count; row += Block::kPoints) {
      Block block;
      block.evaluate(formula, tile, row, column);
      if (HWY_UNLIKELY(sums.entries == Entries::squared)) {
        block.for_each([](auto& value, Index, int) GREEDY_INLINE_LAMBDA { value = hn::Mul(value, value); });
      }
#pragma GCC unroll 4
      for (int i = 0; i < Block::kVectors; ++i) {
        const Index at = row + i * Math::kLanes;
        auto row_sum = kToLanes ? Math::load(sums.lane_sums + at) : Math::splat(0);
#pragma GCC unroll 4
        for (int j = 0; j < kBroadcastGroup; ++j) {
          const auto value = block.values[j][i];
          if (kToLanes) row_sum = hn::MulAdd(value, Math::splat(sums.broadcast_weights[column + j]), row_sum);
          if (kToBroadcast) {
            column_sums[j] = hn::MulAdd(value, Math::load(sums.lane_weights + at), column_sums[j]);
          }
        }
        if (kToLanes) Math::store(row_sum, sums.lane_sums + at);
      }
    }
    if (!kToBroadcast) continue;
#pragma GCC unroll 4
    for (int j = 0; j < kBroadcastGroup; ++j) sums.broadcast_sums[column + j] += Math::sum(column_sums[j]);
  }
}

template <class T>
void store_any(const Tile<T>& tile, Elements<T> out) {
  with_formula<SimdMath<T>>(tile.form, [&](auto formula) { store_values<false>(formula, tile, out); });
}

template <class T>
void sum_any(const Tile<T>& tile, const TileSums<T>& sums) {
  with_formula<SimdMath<T>>(tile.form, [&](auto formula) {
    if (sums.broadcast_sums == nullptr) return sum_values<true, false>(formula, tile, sums);
    if (sums.lane_sums == nullptr) return sum_values<false, true>(formula, tile, sums);
    sum_values<true, true>(formula, tile, sums);
  });
}

/// Several columns at once share each load of v and hide the latency of each other's sums.
template <int kColumns, bool kCombine, class Stored, class T>
HWY_INLINE void dot_some_columns(const Stored* a, Index stride, Index rows, const T* v, double* out,
                                 Combination combination) {
  using Math = SimdMath<T>;
  constexpr Index kRun = (kLongestSingleSum / 2) * Math::kLanes;
  const Index vector_rows = rows - rows % Math::kLanes;
  double totals[kColumns] = {};
  T weights[kColumns] = {};
  if constexpr (kCombine) std::copy_n(combination.weights, kColumns, weights);
  for (Index first = 0; first < vector_rows; first += kRun) {
    typename Math::Value sums[kColumns];
    for (auto& sum : sums) sum = Math::splat(0);
    for (Index i = first; i < std::min(first + kRun, vector_rows); i += Math::kLanes) {
      auto combined = Math::splat(0);
      if constexpr (kCombine) combined = Math::load(combination.sums + i);
#pragma GCC unroll 8
      for (int j = 0; j < kColumns; ++j) {
        if (kCombine) __builtin_prefetch(a + j * stride + std::min(i + 256, rows));
        const auto entries = Math::load(a + j * stride + i);
        sums[j] = Math::multiply_add(entries, Math::load(v + i), sums[j]);
        if constexpr (kCombine) combined = Math::multiply_add(entries, Math::splat(weights[j]), combined);
      }
      if constexpr (kCombine) Math::store(combined, combination.sums + i);
    }
#pragma GCC unroll 8
    for (int j = 0; j < kColumns; ++j) totals[j] += Math::sum(sums[j]);
  }
  for (Index i = vector_rows; i < rows; ++i) {
    for (int j = 0; j < kColumns; ++j) {
      totals[j] += static_cast<double>(a[j * stride + i]) * v[i];
      if constexpr (kCombine) combination.sums[i] += a[j * stride + i] * weights[j];
    }
  }
  std::copy_n(totals, kColumns, out);
}

template <bool kCombine, class Stored, class T>
void dot_any(Matrix<const Stored> matrix, const T* v, double* out, Combination combination = {}) {
  const Elements a(matrix);
  Index j = 0;
  const auto in_groups_of = [&]<int kColumns>(std::integral_constant<int, kColumns>) GREEDY_INLINE_LAMBDA {
    for (; j + kColumns <= matrix.columns(); j += kColumns) {
      dot_some_columns<kColumns, kCombine>(&a(0, j), a.stride, matrix.rows(), v, out + j, combination);
      if (kCombine) combination.weights += kColumns;
    }
  };
  in_groups_of(std::integral_constant<int, 8>{});
  in_groups_of(std::integral_constant<int, 4>{});
  in_groups_of(std::integral_constant<int, 1>{});
}

}  // namespace

// Highway dispatches on plain functions only.
void store_single(const Tile<float>& tile, Elements<float> out) { store_any(tile, out); }
void store_double(const Tile<double>& tile, Elements<double> out) { store_any(tile, out); }
void scale_double(const Tile<double>& tile, Elements<double> values) {
  with_slope_formula<SimdMath<double>>(tile.form,
                                       [&](auto formula) { store_values<true>(formula, tile, values); });
}
void sum_single(const Tile<float>& tile, const TileSums<float>& sums) { sum_any(tile, sums); }
void sum_double(const Tile<double>& tile, const TileSums<double>& sums) { sum_any(tile, sums); }
void dot_single(Matrix<const float> a, const float* v, double* out) { dot_any<false>(a, v, out); }
void dot_double(Matrix<const double> a, const double* v, double* out) { dot_any<false>(a, v, out); }
void dot_and_combine(Matrix<const std::uint16_t> a, const float* v, double* out, Combination combination) {
  dot_any<true>(a, v, out, combination);
}
const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace greedy::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace greedy::cpu {

HWY_EXPORT(store_single);
HWY_EXPORT(store_double);
HWY_EXPORT(scale_double);
HWY_EXPORT(sum_single);
HWY_EXPORT(sum_double);
HWY_EXPORT(dot_single);
HWY_EXPORT(dot_double);
HWY_EXPORT(dot_and_combine);
HWY_EXPORT(target_name);

template <>
void store_tile(const Tile<float>& tile, Elements<float> out) {
  HWY_DYNAMIC_DISPATCH(store_single)(tile, out);
}
template <>
void store_tile(const Tile<double>& tile, Elements<double> out) {
  HWY_DYNAMIC_DISPATCH(store_double)(tile, out);
}
void scale_tile_by_slopes(const Tile<double>& tile, Elements<double> values) {
  HWY_DYNAMIC_DISPATCH(scale_double)(tile, values);
}
template <>
void sum_tile(const Tile<float>& tile, const TileSums<float>& sums) {
  HWY_DYNAMIC_DISPATCH(sum_single)(tile, sums);
}
template <>
void sum_tile(const Tile<double>& tile, const TileSums<double>& sums) {
  HWY_DYNAMIC_DISPATCH(sum_double)(tile, sums);
}
template <>
void dot_columns(Matrix<const float> a, const float* v, double* out) {
  HWY_DYNAMIC_DISPATCH(dot_single)(a, v, out);
}
template <>
void dot_columns(Matrix<const double> a, const double* v, double* out) {
  HWY_DYNAMIC_DISPATCH(dot_double)(a, v, out);
}
void dot_and_combine_columns(Matrix<const std::uint16_t> a, const float* v, double* out,
                             Combination combination) {
  HWY_DYNAMIC_DISPATCH(dot_and_combine)(a, v, out, combination);
}

const char* instruction_set() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace greedy::cpu
#endif
