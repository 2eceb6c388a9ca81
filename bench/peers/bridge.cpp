// The public API as C functions, so that the comparison scripts can call it beside its peers, in one process
// and on the same arrays. Each returns null, or the message of what went wrong.
#include <algorithm>
#include <greedy/greedy.hpp>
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
}
