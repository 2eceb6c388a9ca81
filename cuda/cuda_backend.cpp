#include <cmath>
#include <memory>
#include <string>
#include <utility>

#include "backend/module.hpp"
#include "cuda/dense_algebra.hpp"
#include "cuda/primitives.hpp"
#include "cuda/product_by_gemm.hpp"
#include "greedy/error.hpp"

namespace greedy::cuda {
namespace {

BackendTraits traits_of(const Gpu& gpu) {
  const cudaDeviceProp& card = gpu.properties();
  return {.device = Device::cuda,
          .memory = Memory::device,
          .description = std::string(card.name) + ", compute capability " + std::to_string(card.major) + "." +
                         std::to_string(card.minor) + ", " +
                         describe_bytes(static_cast<double>(card.totalGlobalMem)),
          .memory_budget = gpu.memory_budget(),
          .fast_single = true,
          .cache_bytes = card.l2CacheSize,
          .operations_per_byte = 9,  // An H100 does 26e12 multiply-adds and copies 3e12 bytes a second.
          .batch_rows = 4096};
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(std::unique_ptr<Gpu> gpu)
      : Backend(traits_of(*gpu)), gpu_(std::move(gpu)), dense_(*gpu_) {}

  void upload(const void* host, void* to, Index bytes) override { gpu_->upload(host, to, bytes); }
  void download(const void* from, void* host, Index bytes) override { gpu_->download(from, host, bytes); }
  bool can_access(const void* address) override { return gpu_->owns(address); }
  void synchronize() override { gpu_->synchronize(); }

  void for_each(Index rows, Index columns, const Map& map) override {
    cuda::for_each(*gpu_, rows, columns, map);
  }
  Tally reduce(Index rows, const Reduction& reduction) override {
    return cuda::reduce(*gpu_, rows, reduction);
  }

  void run(const Routine& routine) override { cuda::run(*gpu_, routine); }
  void run_each(Index items, double /*operations*/, const BatchRoutine& routine) override {
    cuda::run_each(*gpu_, items, routine);
  }

  void kernel_block(const Pairs<double>& pairs, Matrix<double> out) override {
    cuda::kernel_block(*gpu_, pairs, out);
  }
  void kernel_block(const Pairs<float>& pairs, Matrix<float> out) override {
    cuda::kernel_block(*gpu_, pairs, out);
  }

  void scale_by_slopes(const Pairs<double>& pairs, Matrix<double> values) override {
    cuda::scale_by_slopes(*gpu_, pairs, values);
  }

  void kernel_product(const Pairs<double>& pairs, Entries entries, Vector<const double> v,
                      Vector<double> out) override {
    product(pairs, entries, v, out);
  }
  void kernel_product(const Pairs<float>& pairs, Entries entries, Vector<const double> v,
                      Vector<double> out) override {
    product(pairs, entries, v, out);
  }

  void sweep(Matrix<const double> a, Vector<const double> v, Vector<double> out) override {
    cuda::sweep(*gpu_, a, v, out);
  }
  void sweep(Matrix<const float> a, Vector<const double> v, Vector<double> out) override {
    cuda::sweep(*gpu_, a, v, out);
  }

  void sweep_both_ways(const TwoWaySweep& sweep) override { cuda::sweep_both_ways(*gpu_, sweep); }

  void squared_column_norms(Matrix<const double> a, Vector<double> out) override {
    cuda::squared_column_norms(*gpu_, a, out);
  }

  void top(Vector<const double> scores, Vector<Index> indices, Vector<double> values) override {
    cuda::top(*gpu_, scores, indices, values);
  }

  void multiply(const Product<double>& product) override { dense_.multiply(product); }
  void multiply(const Product<float>& product) override { dense_.multiply(product); }
  void gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out) override {
    dense_.gram(a, alpha, beta, out);
  }
  bool cholesky(Matrix<double> a) override {
    // cuSOLVER takes NaN for a positive pivot.
    return dense_.cholesky(a) && std::isfinite(reduce(a.rows(), reductions::Diagonal{a}).first);
  }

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
  template <class T>
  void product(const Pairs<T>& pairs, Entries entries, Vector<const double> v, Vector<double> out) {
    if (!product_by_gemm(*gpu_, dense_, pairs, entries, v, out))
      cuda::kernel_product(*gpu_, pairs, entries, v, out);
  }

  void* allocate_bytes(Index bytes) override try {
    return gpu_->allocate(bytes);
  } catch (const MemoryError&) {
    return nullptr;
  }
  void release_bytes(void* memory, Index /*bytes*/) noexcept override { gpu_->release(memory); }

  std::unique_ptr<Gpu> gpu_;
  DenseAlgebra dense_;
};

std::unique_ptr<Backend> create_backend(const ContextOptions& options) {
  return std::make_unique<CudaBackend>(std::make_unique<Gpu>(options));
}

}  // namespace
}  // namespace greedy::cuda

const greedy::CudaModule* greedy_cuda_module() {
  static constexpr greedy::CudaModule kModule{GREEDY_BUILD_ID, greedy::cuda::create_backend};
  return &kModule;
}
