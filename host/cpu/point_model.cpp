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

template <class KernelFormula>
HWY_NOINLINE void evaluate_run(const KernelFormula formula, const Run run) {
  const double factor = is_radial(run.packed.form.family) ? 1 : run.packed.form.rate;
  const auto start = formula.start(Math::splat(run.packed.offset), Math::splat(0));
  for (Index j = 0; j < run.size; j += Math::kLanes) Math::store(start, run.values + j);
  for (Index k = 0; k < run.packed.dimensions; ++k) {
    const auto u = Math::splat(factor * run.packed.coordinate(run.model, run.point, k));
    const double* centers = run.coordinates(k);
#pragma GCC unroll 4
    for (Index j = 0; j < run.size; j += Math::kLanes) {
      Math::store(formula.step(Math::load(run.values + j), u, Math::load(centers + j)), run.values + j);
    }
  }
#pragma GCC unroll 4
  for (Index j = 0; j < run.size; j += Math::kLanes) {
    Math::store(formula.value(Math::load(run.values + j)), run.values + j);
  }
}

double weighted_sum(const Run& run, Index output) {
  const double* weights = run.weights(output);
  auto sum = Math::splat(0);
  for (Index j = 0; j < run.size; j += Math::kLanes) {
    sum = Math::multiply_add(Math::load(run.values + j), Math::load(weights + j), sum);
  }
  return Math::sum(sum);
}

/// The sum of weight * value * (center - origin) in coordinate k.
double weighted_gap(const Run& run, Index output, Index k, double origin) {
  const double* weights = run.weights(output);
  const double* centers = run.coordinates(k);
  auto sum = Math::splat(0);
  for (Index j = 0; j < run.size; j += Math::kLanes) {
    sum = Math::multiply_add(Math::multiply(Math::load(run.values + j), Math::load(weights + j)),
                             Math::subtract(Math::load(centers + j), Math::splat(origin)), sum);
  }
  return Math::sum(sum);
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
      out[output] += weighted_sum(run, first_output + output);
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
      for (Index output = 0; output < outputs; ++output) {
        const double along = (radial ? -2 : 1) * packed.form.rate * weighted_gap(run, output, k, origin);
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
