#include "greedy/operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {
namespace {

bool all_single(std::initializer_list<View> views) {
  return std::ranges::all_of(views, [](const View& view) { return view.scalar == Scalar::float32; });
}

ScaledKernel check_operands(const Kernel& kernel, View x, View z) {
  require(kernel.has_width(), "the kernel needs a gamma or length scales here; only fit chooses them");
  check_shape(x, "x", kAnySize, kAnySize);
  check_shape(z, "z", kAnySize, x.columns);
  if (x.columns == 0) throw DataError("x has no features");
  check_kernel(kernel, x.columns);
  return ScaledKernel::as_given(kernel, x.columns);
}

/// x and z on the backend, as one matrix if they are one view.
class Operands {
 public:
  Operands(Backend& backend, View x, View z)
      : same_(x == z),
        x_(import_checked(backend, x, "x")),
        z_(import_checked(backend, same_ ? View{} : z, "z")) {}

  [[nodiscard]] Matrix<const double> x() const { return x_; }
  [[nodiscard]] Matrix<const double> z() const { return same_ ? x_ : z_; }

 private:
  bool same_;
  Buffer<double> x_;
  Buffer<double> z_;
};

}  // namespace

void kernel_matrix(Context& context, const Kernel& kernel, View x, View z, MutableView out) {
  const ScaledKernel scaled = check_operands(kernel, x, z);
  // Bringing an entry back from a GPU takes about as long as a CPU needs for this many features.
  constexpr Index kTransferCost = 128;
  const double operations = count_operations(x.rows, z.rows, x.columns - kTransferCost);
  Backend& backend = context.backends().place({operations, any_on_device({x, z, out})}).backend;
  check_output(backend, out, x.rows, z.rows);
  if (x.rows == 0 || z.rows == 0) return;

  const Operands operands(backend, x, z);
  const auto evaluate = all_single({x, z, out}) ? evaluate_matrix<float> : evaluate_matrix<double>;
  evaluate(backend, scaled, operands.x(), operands.z(), out);
  backend.synchronize();
}

void kernel_product(Context& context, const Kernel& kernel, View x, View z, View v, MutableView out) {
  const ScaledKernel scaled = check_operands(kernel, x, z);
  check_shape(v, "v", z.rows, kAnySize);
  const double operations = count_operations(x.rows, z.rows, x.columns + v.columns);
  Backend& backend = context.backends().place({operations, any_on_device({x, z, v, out})}).backend;
  check_output(backend, out, x.rows, v.columns);
  if (x.rows == 0 || v.columns == 0) return;

  const Operands operands(backend, x, z);
  const Buffer<double> sums(backend, out.rows, out.columns);
  const auto evaluate = all_single({x, z, v, out}) ? evaluate_product<float> : evaluate_product<double>;
  evaluate(backend, scaled, operands.x(), operands.z(), import_checked(backend, v, "v"), sums);
  copy(backend, view_of(backend, sums), out);
  backend.synchronize();
}

std::vector<Index> top_indices(Context& context, View scores, Index count) {
  if (count < 0) throw SettingError(fmt::format("count must not be negative, but is {}", count));
  check_shape(scores, "scores", kAnySize, 1);
  Backend& backend = context.backends().place({0, any_on_device({scores})}).backend;
  count = std::min(count, scores.rows);
  if (count == 0) return {};

  const Buffer<Index> indices(backend, count);
  const Buffer<double> values(backend, count);
  const bool is_ready =
      scores.memory == backend.traits().memory && scores.scalar == Scalar::float64 && scores.row_stride == 1;
  const Buffer<double> room(backend, is_ready ? 0 : scores.rows);
  check_values(backend, scores, "scores", HUGE_VAL);
  if (!is_ready) copy(backend, scores, view_of(backend, room));
  const double* ready = is_ready ? static_cast<const double*>(scores.data) : Elements(room).data;
  backend.top({ready, scores.rows, 1, scores.rows}, indices, values);
  return download(backend, indices);
}

}  // namespace greedy
