// The team of "backend/routines.hpp" on one thread's vector unit.
#include <algorithm>

#include "cpu/simd.hpp"

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd_team.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace greedy::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, 8>;
using Value = hn::Vec<Tag>;
constexpr Index kLanes = hn::MaxLanes(Tag{});

/// The end of an array, in one masked vector.
struct Tail {
  Index count;

  HWY_INLINE Value load(const double* from) const {
    return hn::MaskedLoad(hn::FirstN(Tag{}, count), Tag{}, from);
  }
  HWY_INLINE void store(Value value, double* to) const {
    hn::BlendedStore(value, hn::FirstN(Tag{}, count), Tag{}, to);
  }
};

/// One entry in the first lane, for targets where a mask does not keep an access within the array.
struct Single {
  static HWY_INLINE Value load(const double* from) {
    return hn::IfThenElseZero(hn::FirstN(Tag{}, 1), hn::Set(Tag{}, *from));
  }
  static HWY_INLINE void store(Value value, double* to) { *to = hn::GetLane(value); }
};

struct Whole {
  static HWY_INLINE Value load(const double* from) { return hn::LoadU(Tag{}, from); }
  static HWY_INLINE void store(Value value, double* to) { hn::StoreU(value, Tag{}, to); }
};

/// Calls body(first, access) on each vector of an array.
template <class Body>
HWY_INLINE void for_each_vector(Index count, Body body) {
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) body(i, Whole{});
  for (; HWY_MEM_OPS_MIGHT_FAULT && i < count; ++i) body(i, Single{});
  if (i < count) body(i, Tail{count - i});
}

struct SimdTeam {
  template <class Body>
  static void each(Index count, Body body) {
#pragma omp simd
    for (Index i = 0; i < count; ++i) body(i);
  }

  static double dot(Index count, const double* a, const double* b) {
    Value sum = hn::Zero(Tag{});
    for_each_vector(count, [&](Index i, auto access)
                               HWY_ATTR { sum = hn::MulAdd(access.load(a + i), access.load(b + i), sum); });
    return hn::GetLane(hn::SumOfLanes(Tag{}, sum));
  }

  /// Finds the best run first, and only then the place within it.
  static Index best(Index count, const double* values, const double* weights) {
    constexpr Index kRun = 8 * kLanes;
    double largest = 0;
    Index best_run = -1;
    for (Index first = 0; first < count; first += kRun) {
      Value peak = hn::Zero(Tag{});
      for_each_vector(std::min(kRun, count - first), [&](Index i, auto access) HWY_ATTR {
        peak = hn::Max(peak,
                       hn::Mul(hn::Abs(access.load(values + first + i)), access.load(weights + first + i)));
      });
      const double score = hn::GetLane(hn::MaxOfLanes(Tag{}, peak));
      best_run = score > largest ? first : best_run;
      largest = std::max(largest, score);
    }
    Index found = best_run;
    while (found >= 0 && found + 1 < count && std::abs(values[found]) * weights[found] != largest) ++found;
    return found;
  }

  template <class Columns, class Use>
  static void dot_columns(Index rows, Index columns, Columns a, const double* x, Use use) {
    for (Index j = 0; j < columns; ++j) use(j, dot(rows, &a(0, j), x));
  }

  template <class Columns>
  static void combine(Index rows, Index columns, double alpha, Columns a, const double* x, double beta,
                      double* out) {
    const auto finish = [&](Value sum, Index i, auto access) HWY_ATTR {
      sum = hn::Mul(sum, hn::Set(Tag{}, alpha));
      access.store(beta == 0 ? sum : hn::MulAdd(access.load(out + i), hn::Set(Tag{}, beta), sum), out + i);
    };
    // Several sums at a time hide the latency of each.
    Index first = 0;
    const auto in_runs_of = [&]<Index kVectors>(std::integral_constant<Index, kVectors>) HWY_ATTR {
      for (; first + kVectors * kLanes <= rows; first += kVectors * kLanes) {
        Value sums[kVectors];
        for (Value& sum : sums) sum = hn::Zero(Tag{});
        for (Index j = 0; j < columns; ++j) {
          const double* column = &a(first, j);
          const Value factor = hn::Set(Tag{}, x[j]);
#pragma GCC unroll 8
          for (Index v = 0; v < kVectors; ++v)
            sums[v] = hn::MulAdd(Whole::load(column + v * kLanes), factor, sums[v]);
        }
#pragma GCC unroll 8
        for (Index v = 0; v < kVectors; ++v) finish(sums[v], first + v * kLanes, Whole{});
      }
    };
    in_runs_of(std::integral_constant<Index, 8>{});
    in_runs_of(std::integral_constant<Index, 3>{});
    for_each_vector(rows - first, [&](Index offset, auto access) HWY_ATTR {
      const Index i = first + offset;
      Value even = hn::Zero(Tag{});
      Value odd = even;
      Index j = 0;
      for (; j + 2 <= columns; j += 2) {
        even = hn::MulAdd(access.load(&a(i, j)), hn::Set(Tag{}, x[j]), even);
        odd = hn::MulAdd(access.load(&a(i, j + 1)), hn::Set(Tag{}, x[j + 1]), odd);
      }
      if (j < columns) even = hn::MulAdd(access.load(&a(i, j)), hn::Set(Tag{}, x[j]), even);
      finish(hn::Add(even, odd), i, access);
    });
  }

  static void add_outer(Index size, const double* x, Elements<double> a) {
    for_each_vector(size, [&](Index i, auto access) HWY_ATTR {
      const Value part = access.load(x + i);
#pragma GCC unroll 4
      for (Index j = 0; j < size; ++j) {
        access.store(hn::MulAdd(part, hn::Set(Tag{}, x[j]), access.load(&a(i, j))), &a(i, j));
      }
    });
  }
};

}  // namespace

HWY_FLATTEN void run_on_team(const Routine& routine) {
  std::visit([](const auto& rounds) HWY_ATTR { rounds(SimdTeam{}); }, routine);
}

HWY_FLATTEN void run_item_on_team(const BatchRoutine& routine, Index item) {
  std::visit([&](const auto& work) HWY_ATTR { work(SimdTeam{}, item); }, routine);
}

}  // namespace greedy::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace greedy::cpu {

HWY_EXPORT(run_on_team);
HWY_EXPORT(run_item_on_team);

void run_routine(const Routine& routine) { HWY_DYNAMIC_DISPATCH(run_on_team)(routine); }

void run_routine(const BatchRoutine& routine, Index item) {
  HWY_DYNAMIC_DISPATCH(run_item_on_team)(routine, item);
}

}  // namespace greedy::cpu
#endif
