#include "cpu/point_model.hpp"

#include <algorithm>
#include <limits>

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/point_model.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace greedy::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#include "backend/formulas-inl.hpp"
#include "cpu/simd_math-inl.hpp"

using Math = SimdMath<double>;

/// Centers are taken this many at a time.
constexpr Index kRun = 512;

/// Some of a model's centers, and one number for each.
struct Run {
  const PointModel& packed;
  const ModelParameters& model;
  const double* point;
  Index first;
  Index size;
  double* values;

  [[nodiscard]] const double* coordinates(Index k) const { return &packed.centers[k * packed.count + first]; }
  [[nodiscard]] const double* weights(Index output) const {
    return &packed.coefficients[output * packed.count + first];
  }
};

/// Independent vectors, which hide the latency of each other's sums.
struct Lanes {
  static constexpr Index kCenters = 4 * Math::kLanes;
  static_assert(PointModel::kCenterGroup % kCenters == 0);

  Math::Value vectors[4];

  /// vector = update(vector, its first center), for the centers from `first` on.
  template <class Update>
  HWY_INLINE void set(Index first, Update update) {
#pragma GCC unroll 4
    for (int v = 0; v < 4; ++v) vectors[v] = update(vectors[v], first + v * Math::kLanes);
  }
};

template <class KernelFormula>
HWY_NOINLINE HWY_FLATTEN void evaluate_run(const KernelFormula formula, const Run run) {
  constexpr Index kMostCoordinates = 16;
  const double factor = is_radial(run.packed.form.family) ? 1 : run.packed.form.rate;
  const auto start = formula.start(Math::splat(run.packed.offset), Math::splat(0));
  const Index stride = run.packed.count;
  for (Index first = 0; first < run.packed.dimensions; first += kMostCoordinates) {
    const Index count = std::min(kMostCoordinates, run.packed.dimensions - first);
    double u[kMostCoordinates];
    for (Index k = 0; k < count; ++k) u[k] = factor * run.packed.coordinate(run.model, run.point, first + k);
    const double* centers = run.coordinates(first);
    for (Index j = 0; j < run.size; j += Lanes::kCenters) {
      Lanes sums{};
      sums.set(j, [&](auto, Index at) HWY_ATTR { return first == 0 ? start : Math::load(run.values + at); });
      for (Index k = 0; k < count; ++k) {
        sums.set(j + k * stride, [&](auto sum, Index at) HWY_ATTR {
          return formula.step(sum, Math::splat(u[k]), Math::load(centers + at));
        });
      }
      for (int v = 0; v < 4; ++v) Math::store(sums.vectors[v], run.values + j + v * Math::kLanes);
    }
  }
#pragma GCC unroll 4
  for (Index j = 0; j < run.size; j += Math::kLanes) {
    Math::store(formula.value(Math::load(run.values + j)), run.values + j);
  }
}

/// The sum of weight * value * factor(center).
template <class Factor>
HWY_INLINE double weighted_sum(const Run& run, Index output, Factor factor) {
  const double* weights = run.weights(output);
  Lanes sums{};
  for (Index j = 0; j < run.size; j += Lanes::kCenters) {
    sums.set(j, [&](auto sum, Index at) HWY_ATTR {
      return Math::multiply_add(Math::multiply(Math::load(run.values + at), factor(at)),
                                Math::load(weights + at), sum);
    });
  }
  const auto& [a, b, c, d] = sums.vectors;
  return Math::sum(Math::add(Math::add(a, b), Math::add(c, d)));
}

}  // namespace

void evaluate_point(const PointModel& packed, const ModelParameters& model, const double* point,
                    Index first_output, Index outputs, double* out) {
  HWY_ALIGN double values[kRun];
  std::copy_n(&model.intercept[first_output], outputs, out);
  for (Index first = 0; first < packed.count; first += kRun) {
    const Run run{packed, model, point, first, std::min(kRun, packed.count - first), values};
    with_formula<Math>(packed.form, [&](auto formula) { evaluate_run(formula, run); });
    for (Index output = 0; output < outputs; ++output)
      out[output] += weighted_sum(run, first_output + output, [](Index) HWY_ATTR { return Math::splat(1); });
  }
}

// The argument's derivative in u is -2 rate (center - u) for a radial kernel, and otherwise rate center.
void differentiate_point(const PointModel& packed, const ModelParameters& model, const double* point,
                         double* derivative) {
  const bool radial = is_radial(packed.form.family);
  const Index outputs = std::ssize(model.intercept);
  HWY_ALIGN double slopes[kRun];
  std::fill_n(derivative, outputs * packed.features, 0.0);
  for (Index first = 0; first < packed.count; first += kRun) {
    const Run run{packed, model, point, first, std::min(kRun, packed.count - first), slopes};
    with_slope_formula<Math>(packed.form, [&](auto formula) { evaluate_run(formula, run); });
    for (Index k = 0; k < packed.dimensions; ++k) {
      const double origin = radial ? packed.coordinate(model, point, k) : 0;
      const auto gap = [&](Index j) HWY_ATTR {
        return Math::subtract(Math::load(run.coordinates(k) + j), Math::splat(origin));
      };
      for (Index output = 0; output < outputs; ++output) {
        const double along = (radial ? -2 : 1) * packed.form.rate * weighted_sum(run, output, gap);
        double* row = derivative + output * packed.features;
        if (model.metric.empty()) {
          row[k] += along * model.scale[k];
          continue;
        }
        for (Index i = 0; i < packed.features; ++i) {
          row[i] += along * model.scale[i] * model.metric[i * packed.dimensions + k];
        }
      }
    }
  }
}

}  // namespace greedy::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace greedy::cpu {

HWY_EXPORT(evaluate_point);
HWY_EXPORT(differentiate_point);

PointModel::PointModel(const ModelParameters& model, const KernelForm& kernel_form, double argument_offset)
    : form(kernel_form),
      offset(argument_offset),
      features(std::ssize(model.scale)),
      dimensions(model.metric.empty() ? features : std::ssize(model.metric) / features),
      count(round_up(std::ssize(model.centers) / features, kCenterGroup)),
      centers(dimensions * count),
      coefficients(model.intercept.size() * count) {
  const Index real = std::ssize(model.centers) / features;
  const Index outputs = std::ssize(model.intercept);
  for (Index j = 0; j < count; ++j) {
    const double* center = &model.centers[std::min(j, real - 1) * features];
    for (Index k = 0; k < dimensions; ++k) centers[k * count + j] = coordinate(model, center, k);
    for (Index k = 0; j < real && k < outputs; ++k) {
      coefficients[k * count + j] = model.coefficients[j * outputs + k];
    }
  }
}

void PointModel::evaluate(const ModelParameters& model, const double* point, Index first, Index outputs,
                          double* values) const {
  HWY_DYNAMIC_DISPATCH(evaluate_point)(*this, model, point, first, outputs, values);
}

void PointModel::differentiate(const ModelParameters& model, const double* point, double* derivative) const {
  HWY_DYNAMIC_DISPATCH(differentiate_point)(*this, model, point, derivative);
}

}  // namespace greedy::cpu
#endif
