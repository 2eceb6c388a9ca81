#include "training/expansion.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {

Buffer<double> predict(Backend& backend, const Expansion& expansion, const Sample& sample) {
  Buffer<double> values(backend, sample.rows(), sample.outputs());
  evaluate_product<double>(backend, expansion.kernel, sample.x,
                           import_rows(backend, expansion.centers, sample.x.columns()),
                           import_rows(backend, expansion.coefficients, sample.outputs()), values);
  return values;
}

Bounds Bounds::none(Index outputs) {
  return {std::vector(outputs, -HUGE_VAL), std::vector(outputs, HUGE_VAL)};
}

Bounds Bounds::about_intercept(const TargetScale& scale, std::optional<double> reach) {
  Bounds bounds;
  for (std::size_t k = 0; k < scale.intercept.size(); ++k) {
    const double middle = scale.intercept[k];
    const double bound = reach.value_or(std::max(scale.greatest[k] - middle, middle - scale.least[k]));
    bounds.lower.push_back(middle - bound);
    bounds.upper.push_back(middle + bound);
  }
  return bounds;
}

ModelParameters make_parameters(Expansion expansion, const TargetScale& scale, Bounds bounds) {
  for (std::size_t i = 0; i < expansion.coefficients.size(); ++i) {
    expansion.coefficients[i] *= scale.unit[i % scale.unit.size()];
    if (!std::isfinite(expansion.coefficients[i]))
      throw DataError("the model's coefficients overflow; rescale y");
  }
  return {.kernel = std::move(expansion.kernel.kernel),
          .shift = std::move(expansion.kernel.shift),
          .scale = std::move(expansion.kernel.scale),
          .metric = std::move(expansion.kernel.metric),
          .centers = std::move(expansion.centers),
          .coefficients = std::move(expansion.coefficients),
          .intercept = scale.intercept,
          .lower = std::move(bounds.lower),
          .upper = std::move(bounds.upper)};
}

}  // namespace greedy
