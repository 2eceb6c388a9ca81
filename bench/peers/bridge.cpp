// The public API as C functions, so that the comparison scripts can call it beside its peers, in one process
// and on the same arrays. Each returns null, or the message of what went wrong.
#include <algorithm>
#include <chrono>
#include <greedy/greedy.hpp>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <utility>

#include "frontend/settings.hpp"

namespace {

using greedy::Index;
using greedy::MutableView;
using greedy::View;

std::chrono::duration<double> time_in_calls{};

template <class Body>
const char* guarded(int on_gpu, Body body) try {
  const auto start = std::chrono::steady_clock::now();
  if (on_gpu != 0) {
    static greedy::Context& gpu =
        *new greedy::Context({.device = greedy::Device::cuda});  // Outlives the driver.
    body(gpu);
  } else {
    static greedy::Context cpu({.device = greedy::Device::cpu});
    body(cpu);
  }
  time_in_calls += std::chrono::steady_clock::now() - start;
  return nullptr;
} catch (const std::exception& error) {
  static std::string message;
  return (message = error.what()).c_str();
}

/// Settings by name, from a JSON object. One that is absent keeps its default.
class Named {
 public:
  explicit Named(const char* text) : values_(nlohmann::json::parse(text)) {}

  template <class T>
  void read(const char* key, std::optional<T>& setting) const {
    if (values_.contains(key)) read(key, setting.emplace());
  }

  template <class T>
  void read(const char* key, T& setting) const {
    if (!values_.contains(key)) return;
    if constexpr (std::is_enum_v<T>) {
      for (setting = {}; values_[key] != name(setting); setting = T(std::to_underlying(setting) + 1)) {
        if (std::string_view(name(setting)) == "unknown") throw greedy::SettingError(key);
      }
    } else {
      values_[key].get_to(setting);
    }
  }

  template <class T>
  [[nodiscard]] T get(const char* key) const {
    T setting{};
    read(key, setting);
    return setting;
  }

  [[nodiscard]] greedy::frontend::KernelArguments kernel() const {
    greedy::frontend::KernelArguments arguments;
    read("kernel", arguments.family);
    read("gamma", arguments.gamma);
    return arguments;
  }

  [[nodiscard]] greedy::Auto fit_options() const {
    greedy::Auto options{.kernel = kernel().for_fit()};
    read("ridge", options.ridge);
    read("loss", options.loss);
    read("atoms_per_step", options.atoms_per_step);
    read("max_iterations", options.max_iterations);
    read("max_centers", options.max_centers);
    read("fit_intercept", options.fit_intercept);
    read("clip", options.clip);
    read("storage", options.storage);
    read("random_state", options.seed);
    return options;
  }

  [[nodiscard]] greedy::OnlineOptions online_options(Index outputs) const {
    greedy::Ftl options{.kernel = kernel().for_stream()};
    options.outputs = outputs;
    read("budget", options.budget);
    read("sketch_size", options.sketch_size);
    read("drift", options.drift);
    read("feature_map", options.feature_map);
    read("published", options.published);
    read("expected_rows", options.expected_rows);
    read("fit_intercept", options.fit_intercept);
    return greedy::frontend::for_method(options, get<greedy::OnlineMethod>("method"));
  }

  [[nodiscard]] greedy::SparseOptions sparse_options() const {
    greedy::SparseOptions options;
    read("method", options.method);
    read("atoms_per_step", options.atoms_per_step);
    read("max_iterations", options.max_iterations);
    read("radius", options.radius);
    return options;
  }

 private:
  nlohmann::json values_;
};

struct Fit {
  Index centers;
  double train_rmse;
};

std::optional<greedy::Model> last_model;

const greedy::Model& fitted() {
  if (!last_model) throw greedy::Error("no model has been fitted");
  return *last_model;
}

}  // namespace

extern "C" {

GREEDY_API double bridge_seconds() { return time_in_calls.count(); }

GREEDY_API const char* bridge_kernel_matrix(int on_gpu, const char* settings, const View* x, const View* z,
                                            const MutableView* out) {
  return guarded(
      on_gpu, [&](auto& context) { kernel_matrix(context, Named(settings).kernel().make(), *x, *z, *out); });
}

GREEDY_API const char* bridge_kernel_product(int on_gpu, const char* settings, const View* x, const View* z,
                                             const View* v, const MutableView* out) {
  return guarded(on_gpu, [&](auto& context) {
    kernel_product(context, Named(settings).kernel().make(), *x, *z, *v, *out);
  });
}

GREEDY_API const char* bridge_top_indices(int on_gpu, const View* scores, Index count, Index* out) {
  return guarded(on_gpu,
                 [&](auto& context) { std::ranges::copy(top_indices(context, *scores, count), out); });
}

GREEDY_API const char* bridge_stream(int on_gpu, const char* settings, const View* x, const View* y,
                                     const MutableView* predictions, Index rows_per_call) {
  return guarded(on_gpu, [&](auto& context) {
    greedy::OnlineRegressor learner(context, x->columns, Named(settings).online_options(y->columns));
    for (Index first = 0; first < x->rows; first += rows_per_call) {
      const Index count = std::min(rows_per_call, x->rows - first);
      learner.predict_then_learn(x->row_range(first, count), y->row_range(first, count),
                                 predictions->row_range(first, count));
    }
  });
}

GREEDY_API const char* bridge_sketch(int on_gpu, const View* rows, Index sketch_size, double* error_bound) {
  return guarded(on_gpu, [&](auto& context) {
    greedy::FrequentDirections sketch(context, rows->columns, sketch_size);
    sketch.update(*rows);
    *error_bound = sketch.error_bound();
  });
}

/// Adds the codes to `coefficients` (atoms x signals), and writes the residual norms to `norms` (iterations +
/// 1 x signals). Both are column-major.
GREEDY_API const char* bridge_sparse_code(int on_gpu, const char* settings, const View* dictionary,
                                          const View* signals, double* coefficients, double* norms) {
  return guarded(on_gpu, [&](auto& context) {
    const greedy::SparseOptions options = Named(settings).sparse_options();
    const Index iterations = options.max_iterations.value_or(0);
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
GREEDY_API const char* bridge_theory(int on_gpu, const View* dictionary, Index atoms_per_step, double* out) {
  return guarded(on_gpu, [&](auto& context) {
    out[0] = coherence(context, *dictionary);
    out[1] = greedy::error_constant(atoms_per_step, out[0]);
  });
}

/// `centers` may be null. The functions below use its model.
GREEDY_API const char* bridge_fit(int on_gpu, const char* settings, const View* x, const View* y,
                                  const View* centers, Fit* out) {
  return guarded(on_gpu, [&](auto& context) {
    const Named named(settings);
    greedy::Auto options = named.fit_options();
    if (centers != nullptr) options.centers = *centers;
    auto [model, summary] =
        fit(context, *x, *y, greedy::frontend::for_method(options, named.get<greedy::Method>("method")));
    *out = {model.center_count(), summary.train_rmse};
    last_model = std::move(model);
  });
}

GREEDY_API const char* bridge_refit(int on_gpu, const char* settings, const View* x, const View* y) {
  return guarded(on_gpu, [&](auto& context) {
    last_model =
        refit(context, fitted(), *x, *y, greedy::frontend::for_refit(Named(settings).fit_options())).model;
  });
}

GREEDY_API const char* bridge_predict(int on_gpu, const View* x, const MutableView* out) {
  return guarded(on_gpu, [&](auto& context) { fitted().predict(context, *x, *out); });
}

GREEDY_API const char* bridge_save_and_load(int /*on_gpu*/, const char* path) {
  return guarded(0, [&](auto& /*context*/) {
    save(fitted(), path);
    last_model = greedy::load(path);
  });
}

/// `x` is row-major.
GREEDY_API const char* bridge_predict_one_by_one(int /*on_gpu*/, const double* x, Index rows, double* out) {
  return guarded(0, [&](auto& /*context*/) {
    const greedy::Model& model = fitted();
    const auto features = static_cast<std::size_t>(model.features());
    for (Index i = 0; i < rows; ++i) out[i] = model.predict_one({x + i * features, features});
  });
}

/// Likewise, for one output.
GREEDY_API const char* bridge_jacobians(int /*on_gpu*/, const double* x, Index rows, double* out) {
  return guarded(0, [&](auto& /*context*/) {
    const greedy::Model& model = fitted();
    const auto features = static_cast<std::size_t>(model.features());
    for (Index i = 0; i < rows; ++i)
      model.jacobian({x + i * features, features}, {out + i * features, features});
  });
}
}
