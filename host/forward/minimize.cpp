#include "forward/minimize.hpp"

#include <lbfgs.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <memory>
#include <new>

#include "backend/portable.hpp"

namespace greedy {
namespace {

struct Search {
  const Objective& objective;
  std::size_t size;
  bool ended = false;
  std::exception_ptr failure{};
};

/// Exceptions must not pass through C. After the end, a flat floor leads the line search out at once.
double evaluate(void* instance, const double* point, double* gradient, int padded_size, double /*step*/) {
  Search& search = *static_cast<Search*>(instance);
  std::fill_n(gradient, padded_size, 0.0);
  try {
    if (!search.ended) {
      const std::optional<double> value = search.objective({point, search.size}, {gradient, search.size});
      if (value)
        return *value < std::numeric_limits<double>::max() ? *value : std::numeric_limits<double>::max();
    }
  } catch (...) {
    search.failure = std::current_exception();
  }
  search.ended = true;
  std::fill_n(gradient, padded_size, 0.0);
  return std::numeric_limits<double>::lowest();
}

}  // namespace

void minimize(Index size, const Objective& objective) {
  // A build of libLBFGS with SSE needs its own allocator, and whole vectors.
  const int padded_size = static_cast<int>(round_up(size, 16));
  const std::unique_ptr<double, decltype(&lbfgs_free)> point(lbfgs_malloc(padded_size), lbfgs_free);
  if (!point) throw std::bad_alloc();
  std::fill_n(point.get(), padded_size, 0.0);

  lbfgs_parameter_t settings;
  lbfgs_parameter_init(&settings);
  settings.m = 20;
  settings.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;  // It copes with infinite values.
  settings.max_linesearch = 10;
  settings.past = 4;
  settings.delta = 1e-4;
  Search search{objective, static_cast<std::size_t>(size)};
  lbfgs(padded_size, point.get(), nullptr, evaluate, nullptr, &search, &settings);
  if (search.failure) std::rethrow_exception(search.failure);
}

}  // namespace greedy
