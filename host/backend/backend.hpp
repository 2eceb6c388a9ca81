// The seam between algorithms and hardware. Algorithms are written once against `Backend`; the reference,
// CPU and CUDA backends implement its primitives.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "backend/batch_routines.hpp"
#include "backend/maps.hpp"
#include "backend/matrix.hpp"
#include "backend/pairs.hpp"
#include "backend/reductions.hpp"
#include "backend/routines.hpp"
#include "greedy/context.hpp"

namespace greedy {

struct BackendTraits {
  Device device = Device::reference;
  Memory memory = Memory::host;
  std::string description{};
  Index memory_budget = 0;
  /// Whether single precision is faster than double, so that screening in it pays.
  bool fast_single = false;
  /// A matrix of this many bytes is swept from cache.
  Index cache_bytes = 0;
  /// Single-precision multiply-adds that take as long as reading one byte from memory.
  double operations_per_byte = 0;
  /// The rows of a stream that are worth taking at once.
  Index batch_rows = 256;
};

enum class Transpose { no, yes };

/// out = alpha op(a) op(b) + beta out. With beta = 0, `out` is not read.
template <class T>
struct Product {
  Matrix<const T> a;
  Matrix<const T> b;
  Matrix<T> out;
  Transpose transpose_a = Transpose::no;
  T alpha = 1;
  T beta = 0;
  Transpose transpose_b = Transpose::no;

  [[nodiscard]] Index depth() const { return transpose_a == Transpose::yes ? a.rows() : a.columns(); }
};

/// column_sums = A' row_weights, and row_sums = A column_weights.
struct TwoWaySweep {
  Matrix<const std::uint16_t> a;
  Vector<const double> row_weights;
  Vector<const double> column_weights;
  Vector<double> column_sums;
  Vector<double> row_sums;
};

/// Calls take effect in order, though perhaps later; one that returns a value to the host waits for it.
/// The same call on the same data gives the same bits. Except in `for_each`, `reduce` and the copies,
/// no dimension may be zero.
class Backend : public std::enable_shared_from_this<Backend> {
 public:
  explicit Backend(BackendTraits traits) : traits_(std::move(traits)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] const BackendTraits& traits() const { return traits_; }

  /// May throw, so call it only where everything that outlives the call is whole.
  void check_interrupt() const {
    if (check_interrupt_) check_interrupt_();
  }
  void set_interrupt_check(std::function<void()> check) { check_interrupt_ = std::move(check); }

  // Memory. Own it through `Buffer` and move data with "backend/transfer.hpp".

  /// Throws `MemoryError` beyond the budget. The result is aligned to 64 bytes.
  void* allocate(Index bytes);
  void release(void* memory, Index bytes) noexcept;
  [[nodiscard]] Index available_bytes() const { return traits_.memory_budget - allocated_bytes_; }
  /// Throws `MemoryError`, naming `purpose` and the amount, unless `bytes` more would fit the budget.
  void require_bytes(double bytes, const std::string& purpose) const;

  /// The host memory is free for reuse when these return.
  virtual void upload(const void* host, void* to, Index bytes) = 0;
  virtual void download(const void* from, void* host, Index bytes) = 0;
  /// Whether an address that a caller tagged as this backend's kind of memory really is.
  virtual bool can_access(const void* address) = 0;
  virtual void synchronize() = 0;

  // Elementwise steps.

  virtual void for_each(Index rows, Index columns, const Map& map) = 0;
  virtual Tally reduce(Index rows, const Reduction& reduction) = 0;

  /// Rounds that depend on each other, in one call.
  virtual void run(const Routine& routine) = 0;
  /// The routine on each of `items`, side by side. One takes about `operations` multiply-adds.
  virtual void run_each(Index items, double operations, const BatchRoutine& routine) = 0;

  // Kernels.

  /// out = K
  virtual void kernel_block(const Pairs<double>& pairs, Matrix<double> out) = 0;
  virtual void kernel_block(const Pairs<float>& pairs, Matrix<float> out) = 0;

  /// Multiplies each entry of `values` by the slope of the kernel's profile at that pair's argument.
  virtual void scale_by_slopes(const Pairs<double>& pairs, Matrix<double> values) = 0;

  /// out = K v, without storing K, and with half of the evaluations if K is symmetric.
  virtual void kernel_product(const Pairs<double>& pairs, Entries entries, Vector<const double> v,
                              Vector<double> out) = 0;
  virtual void kernel_product(const Pairs<float>& pairs, Entries entries, Vector<const double> v,
                              Vector<double> out) = 0;

  /// out = A' v for a stored matrix: the inner product of v with every column.
  virtual void sweep(Matrix<const double> a, Vector<const double> v, Vector<double> out) = 0;
  virtual void sweep(Matrix<const float> a, Vector<const double> v, Vector<double> out) = 0;

  /// Reads a matrix once for two products, in single precision.
  virtual void sweep_both_ways(const TwoWaySweep& sweep) = 0;

  virtual void squared_column_norms(Matrix<const double> a, Vector<double> out) = 0;

  /// The `indices.rows()` largest scores, which must not be NaN: largest first, ties to the lowest index.
  virtual void top(Vector<const double> scores, Vector<Index> indices, Vector<double> values) = 0;

  // Dense algebra. Symmetric and triangular matrices are read from their upper triangle.

  virtual void multiply(const Product<double>& product) = 0;
  virtual void multiply(const Product<float>& product) = 0;

  /// out = A' v, for any number of columns.
  void correlate(Matrix<const double> a, Matrix<const double> v, Matrix<double> out) {
    v.columns() == 1 ? sweep(a, v, out) : multiply(Product<double>{a, v, out, Transpose::yes});
  }

  /// out = alpha A'A + beta out, in the upper triangle and perhaps below. With beta = 0, `out` is not read.
  virtual void gram(Matrix<const double> a, double alpha, double beta, Matrix<double> out) = 0;

  /// Replaces A with R, where A = R'R. Returns false, leaving garbage, unless A is positive definite.
  virtual bool cholesky(Matrix<double> a) = 0;

  /// b = op(R)^-1 b
  virtual void solve_triangular(Matrix<const double> r, Transpose transpose, Matrix<double> b) = 0;

  /// b = (R'R)^-1 b
  void solve_factored(Matrix<const double> r, Matrix<double> b) {
    solve_triangular(r, Transpose::yes, b);
    solve_triangular(r, Transpose::no, b);
  }

  /// Replaces A with its eigenvectors, of arbitrary sign, in the order of ascending eigenvalues.
  virtual void symmetric_eigen(Matrix<double> a, Vector<double> eigenvalues) = 0;

  /// The left singular vectors and the descending singular values of A, which it destroys. A has no more
  /// columns than rows, and `vectors` has its shape.
  virtual void singular_vectors(Matrix<double> a, Matrix<double> vectors, Vector<double> values) = 0;

 protected:
  /// Returns null if the machine has no such memory to give.
  virtual void* allocate_bytes(Index bytes) = 0;
  virtual void release_bytes(void* memory, Index bytes) noexcept = 0;

 private:
  BackendTraits traits_;
  Index allocated_bytes_ = 0;
  std::function<void()> check_interrupt_;
};

/// In the Frobenius norm.
inline double squared_norm(Backend& backend, Matrix<const double> a) {
  return backend.reduce(a.rows(), reductions::Alignment{a, a, a.columns()}).second;
}

/// For messages: "1.5 GiB".
std::string describe_bytes(double bytes);

}  // namespace greedy
