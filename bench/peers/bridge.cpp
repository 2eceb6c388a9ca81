// The public API as C functions, so that the comparison scripts can call it beside its peers, in one process
// and on the same arrays. Each returns null, or the message of what went wrong.
#include <algorithm>
#include <greedy/greedy.hpp>
#include <map>
#include <optional>
#include <string>

namespace {

using greedy::Index;

template <class Body>
const char* guarded(int on_gpu, Body body) try {
  if (on_gpu != 0) {
    static greedy::Context& gpu =
        *new greedy::Context({.device = greedy::Device::cuda});  // Outlives the driver.
    body(gpu);
  } else {
    static greedy::Context cpu({.device = greedy::Device::cpu});
    body(cpu);
  }
  return nullptr;
} catch (const std::exception& error) {
  static std::string message;
  return (message = error.what()).c_str();
}

std::optional<greedy::Model> last_model;

const greedy::Model& fitted() {
  if (!last_model) throw greedy::Error("no model has been fitted");
  return *last_model;
}

}  // namespace

extern "C" {

GREEDY_API const char* bridge_kernel_matrix(int on_gpu, double gamma, const greedy::View* x,
                                            const greedy::View* z, const greedy::MutableView* out) {
  return guarded(on_gpu,
                 [&](auto& context) { kernel_matrix(context, greedy::gaussian(gamma), *x, *z, *out); });
}

GREEDY_API const char* bridge_kernel_product(int on_gpu, double gamma, const greedy::View* x,
                                             const greedy::View* z, const greedy::View* v,
                                             const greedy::MutableView* out) {
  return guarded(on_gpu,
                 [&](auto& context) { kernel_product(context, greedy::gaussian(gamma), *x, *z, *v, *out); });
}

GREEDY_API const char* bridge_top_indices(int on_gpu, const greedy::View* scores, Index count, Index* out) {
  return guarded(on_gpu,
                 [&](auto& context) { std::ranges::copy(top_indices(context, *scores, count), out); });
}

/// `method` is ftl (without drift), fokr or sokr, each without intercept.
GREEDY_API const char* bridge_stream(int on_gpu, const char* method, double gamma, Index budget,
                                     Index sketch_size, const greedy::View* x, const greedy::View* y,
                                     const greedy::MutableView* predictions, Index rows_per_call) {
  const greedy::Kernel kernel = greedy::gaussian(gamma);
  const std::map<std::string, greedy::OnlineOptions> methods{
      {"ftl", greedy::Ftl{.kernel = kernel, .budget = budget, .drift = 0, .fit_intercept = false}},
      {"fokr", greedy::Fokr{.kernel = kernel, .budget = budget, .fit_intercept = false}},
      {"sokr",
       greedy::Sokr{.kernel = kernel, .budget = budget, .sketch_size = sketch_size, .fit_intercept = false}}};
  return guarded(on_gpu, [&](auto& context) {
    greedy::OnlineRegressor learner(context, x->columns, methods.at(method));
    for (Index first = 0; first < x->rows; first += rows_per_call) {
      const Index count = std::min(rows_per_call, x->rows - first);
      learner.predict_then_learn(x->row_range(first, count), y->row_range(first, count),
                                 predictions->row_range(first, count));
    }
  });
}

GREEDY_API const char* bridge_sketch(int on_gpu, const greedy::View* rows, Index sketch_size,
                                     double* error_bound) {
  return guarded(on_gpu, [&](auto& context) {
    greedy::FrequentDirections sketch(context, rows->columns, sketch_size);
    sketch.update(*rows);
    *error_bound = sketch.error_bound();
  });
}

/// RPSGLA without intercept or truncation. `centers` may be null.
GREEDY_API const char* bridge_rpsgla(int on_gpu, double gamma, const greedy::View* x, const greedy::View* y,
                                     const greedy::View* centers, Index atoms_per_step, Index iterations,
                                     double* train_rmse) {
  greedy::Rpsgla options{.kernel = greedy::gaussian(gamma),
                         .atoms_per_step = atoms_per_step,
                         .max_iterations = iterations,
                         .fit_intercept = false,
                         .clip = false};
  if (centers != nullptr) options.centers = *centers;
  return guarded(on_gpu,
                 [&](auto& context) { *train_rmse = fit(context, *x, *y, options).summary.train_rmse; });
}

/// The default fit, with no limit on its centers if `max_centers` is 0. The next two functions use its model.
GREEDY_API const char* bridge_auto(int on_gpu, const greedy::View* x, const greedy::View* y,
                                   Index max_centers, int seed, Index* centers) {
  greedy::Auto options{.seed = static_cast<std::uint64_t>(seed)};
  if (max_centers > 0) options.max_centers = max_centers;
  return guarded(on_gpu, [&](auto& context) {
    *centers = last_model.emplace(fit(context, *x, *y, options).model).center_count();
  });
}

GREEDY_API const char* bridge_predict(int on_gpu, const greedy::View* x, const greedy::MutableView* out) {
  return guarded(on_gpu, [&](auto& context) { fitted().predict(context, *x, *out); });
}

/// `x` is row-major.
GREEDY_API const char* bridge_predict_one_by_one(int /*on_gpu*/, const double* x, Index rows, double* out) {
  return guarded(0, [&](auto& /*context*/) {
    const greedy::Model& model = fitted();
    const auto features = static_cast<std::size_t>(model.features());
    for (Index i = 0; i < rows; ++i) out[i] = model.predict_one({x + i * features, features});
  });
}
}
