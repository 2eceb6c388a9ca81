#include "cpu/cpu_backend.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "backend/host_backend.hpp"
#include "cpu/dense_algebra.hpp"
#include "cpu/kernel_engine.hpp"
#include "cpu/ranker.hpp"
#include "cpu/simd.hpp"

namespace greedy {
namespace cpu {
namespace {

/// Roughly what one call of an elementwise functor costs, in the units of `Threads::workers_for`.
constexpr double kFunctorOperations = 8;
/// With less, threads would mostly wait for the counter that deals out their work.
constexpr double kOperationsPerClaim = 8000;

/// The entries that a reduction reads per row.
template <class Functor>
Index row_width(const Functor& functor) {
  if constexpr (requires { functor.columns; }) return functor.columns;
  return 1;
}

class CpuBackend final : public HostBackend {
 public:
  CpuBackend(BackendTraits traits, Threads threads)
      : HostBackend(std::move(traits)),
        threads_(threads),
        kernels_(threads, [this] { check_interrupt(); }),
        dense_(threads),
        ranker_(threads),
        tallies_(threads.count()) {}

  void for_each(Index rows, Index columns, const Map& map) override {
    // Short runs of rows keep both sides of a transposing copy in cache.
    constexpr Index kRun = 256;
    const int workers =
        threads_.workers_for(kFunctorOperations * static_cast<double>(rows * columns), rows / 8);
    Threads::split(workers, rows, 8, [&](int, Index first, Index end) {
      for (Index row = first; row < end; row += kRun) {
        std::visit(
            [&](const auto& functor) { map_serially(row, std::min(row + kRun, end), columns, functor); },
            map);
      }
    });
  }

  Tally reduce(Index rows, const Reduction& reduction) override {
    const Index width = std::visit([](const auto& functor) { return row_width(functor); }, reduction);
    const int workers = threads_.workers_for(kFunctorOperations * static_cast<double>(rows * width), rows);
    Threads::split(workers, rows, 8, [&](int worker, Index first, Index end) {
      tallies_[worker] =
          std::visit([&](const auto& functor) { return reduce_serially(first, end, functor); }, reduction);
    });
    Tally total{};
    for (int worker = 0; worker < workers; ++worker) total.add(tallies_[worker]);
    return total;
  }

  void run(const Routine& routine) override { run_routine(routine); }

  // Items differ in cost, so each worker takes the next that is free.
  void run_each(Index items, double operations, const BatchRoutine& routine) override {
    const auto run = static_cast<Index>(std::max(1.0, kOperationsPerClaim / operations));
    std::atomic<Index> next = 0;
    Threads::run(threads_.workers_for(operations * static_cast<double>(items), items), [&](int) {
      for (Index first = 0; (first = next.fetch_add(run)) < items;) {
        for (Index item = first; item < std::min(first + run, items); ++item) run_routine(routine, item);
      }
    });
  }

  void kernel_block(const Pairs<double>& pairs, Matrix<double> out) override { kernels_.block(pairs, out); }
  void kernel_block(const Pairs<float>& pairs, Matrix<float> out) override { kernels_.block(pairs, out); }

  void scale_by_slopes(const Pairs<double>& pairs, Matrix<double> values) override {
    kernels_.scale_by_slopes(pairs, values);
  }

  void kernel_product(const Pairs<double>& pairs, Entries entries, Vector<const double> v,
                      Vector<double> out) override {
    kernels_.product(pairs, entries, v, out);
  }
  void kernel_product(const Pairs<float>& pairs, Entries entries, Vector<const double> v,
                      Vector<double> out) override {
    kernels_.product(pairs, entries, v, out);
  }

  void sweep(Matrix<const double> a, Vector<const double> v, Vector<double> out) override {
    kernels_.sweep(a, v, out);
  }
  void sweep(Matrix<const float> a, Vector<const double> v, Vector<double> out) override {
    kernels_.sweep(a, v, out);
  }

  void sweep_both_ways(const TwoWaySweep& sweep) override { kernels_.sweep_both_ways(sweep); }

  void squared_column_norms(Matrix<const double> a, Vector<double> out) override {
    kernels_.squared_column_norms(a, out);
  }

  void top(Vector<const double> scores, Vector<Index> indices, Vector<double> values) override {
    ranker_.top(scores, indices, values);
  }

  void multiply(const Product<double>& product) override { dense_.multiply(product); }
  void multiply(const Product<float>& product) override { dense_.multiply(product); }
  void gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out) override {
    dense_.gram(a, alpha, beta, out);
  }
  bool cholesky(Matrix<double> a) override { return dense_.cholesky(a); }

  void solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b) override {
    dense_.solve_triangular(r, transpose, b);
  }

  void symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues) override {
    dense_.symmetric_eigen(a, eigenvalues);
  }

  void singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values) override {
    dense_.singular_vectors(a, vectors, values);
  }

 private:
  Threads threads_;
  KernelEngine kernels_;
  DenseAlgebra dense_;
  Ranker ranker_;
  std::vector<Tally> tallies_;
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> create_cpu_backend(const ContextOptions& options) {
  // A forked child would wait forever for OpenMP threads that it did not inherit.
  static std::once_flag registered;
  std::call_once(
      registered, pthread_atfork, [] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

  const int threads = options.threads.value_or(omp_get_max_threads());
  return std::make_unique<cpu::CpuBackend>(
      BackendTraits{.device = Device::cpu,
                    .description = std::to_string(threads) + (threads == 1 ? " thread, " : " threads, ") +
                                   cpu::instruction_set() + ", " + cpu::DenseAlgebra::library(),
                    .memory_budget = options.memory_budget ? *options.memory_budget : default_host_budget(),
                    .fast_single = true,
                    .cache_bytes = Index{8} << 20,
                    .operations_per_byte = 4},
      cpu::Threads(threads));
}

}  // namespace greedy
