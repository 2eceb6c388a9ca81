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

greedy::SparseMethod sparse_method(const std::string& wanted) {
  for (const greedy::SparseMethod method : greedy::kSparseMethods) {
    if (wanted == name(method)) return method;
  }
  throw greedy::SettingError("there is no method " + wanted);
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

/// `method` is ftl (without drift), nogd, fokr, sokr or published-sokr, each without intercept.
GREEDY_API const char* bridge_stream(int on_gpu, const char* method, double gamma, Index budget,
                                     Index sketch_size, const greedy::View* x, const greedy::View* y,
                                     const greedy::MutableView* predictions, Index rows_per_call) {
  const greedy::Fokr fokr{.kernel = greedy::gaussian(gamma), .budget = budget, .fit_intercept = false};
  greedy::Ftl ftl = fokr.as<greedy::OnlineMethod::ftl>();
  ftl.drift = 0;
  greedy::Sokr sokr = fokr.as<greedy::OnlineMethod::sokr>();
  sokr.sketch_size = sketch_size;
  greedy::Sokr published = sokr;
  published.published = true;
  published.expected_rows = x->rows;
  const std::map<std::string, greedy::OnlineOptions> methods{{"ftl", ftl},
                                                             {"nogd", fokr.as<greedy::OnlineMethod::nogd>()},
                                                             {"fokr", fokr},
                                                             {"sokr", sokr},
                                                             {"published-sokr", published}};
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

/// As in the paper: gamma 1, 100 iterations and no intercept. `bridge_predict` then uses the model.
GREEDY_API const char* bridge_paper_fit(int on_gpu, int orthogonal, const greedy::View* x,
                                        const greedy::View* y, const greedy::View* centers,
                                        Index atoms_per_step) {
  const greedy::Rpsgla options{.kernel = greedy::gaussian(1),
                               .atoms_per_step = atoms_per_step,
                               .max_iterations = 100,
                               .centers = *centers,
                               .fit_intercept = false};
  return guarded(on_gpu, [&](auto& context) {
    last_model = fit(context, *x, *y,
                     orthogonal != 0 ? greedy::FitOptions(options.as<greedy::Method::osgla>()) : options)
                     .model;
  });
}

/// Adds the codes to `coefficients` (atoms x signals), and writes the residual norms to `norms` (iterations +
/// 1 x signals). Both are column-major. Only `rga` uses the radius.
GREEDY_API const char* bridge_sparse_code(int on_gpu, const char* method, const greedy::View* dictionary,
                                          const greedy::View* signals, Index atoms_per_step, Index iterations,
                                          double radius, double* coefficients, double* norms) {
  return guarded(on_gpu, [&](auto& context) {
    greedy::SparseOptions options{
        .method = sparse_method(method), .atoms_per_step = atoms_per_step, .max_iterations = iterations};
    if (options.method == greedy::SparseMethod::rga) options.radius = radius;
    for (const greedy::SparseCode& code : sparse_code(context, *dictionary, *signals, options)) {
      for (std::size_t i = 0; i < code.support.size(); ++i)
        coefficients[code.support[i]] += code.coefficients[i];
      std::fill(std::ranges::copy(code.residual_norms, norms).out, norms + iterations + 1,
                code.residual_norms.back());
      coefficients += dictionary->columns;
      norms += iterations + 1;
    }
  });
}

/// Writes the coherence and the constant of Theorem 6.
GREEDY_API const char* bridge_theory(int on_gpu, const greedy::View* dictionary, Index atoms_per_step,
                                     double* out) {
  return guarded(on_gpu, [&](auto& context) {
    out[0] = coherence(context, *dictionary);
    out[1] = greedy::error_constant(atoms_per_step, out[0]);
  });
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
