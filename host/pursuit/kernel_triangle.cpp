#include "pursuit/kernel_triangle.hpp"

#include <algorithm>

#include "backend/transfer.hpp"
#include "kernel/blocks.hpp"

namespace greedy {
namespace {

/// Calls visit(first column, columns) for each panel. With 16, a 17th of what is stored is zeros.
template <class Visit>
void for_each_panel(Index size, Visit visit) {
  const Index width = round_up(ceil_div(size, 16), 64);
  for (Index first = 0; first < size; first += width) visit(first, std::min(width, size - first));
}

}  // namespace

KernelTriangle::KernelTriangle(Backend& backend, const Pairs<float>& pairs)
    : backend_(backend), sums_(backend, pairs.x.rows(), 2) {
  for_each_panel(pairs.x.rows(), [&](Index first, Index width) {
    const Matrix<std::uint16_t> panel = panels_.emplace_back(backend, first + width, width);
    const Pairs<float> part{pairs.form, pairs.x.head(panel.rows()), pairs.z.row_range(first, width)};
    for_each_block(backend, part, [&](Index row, Index column, Matrix<float> values) {
      backend.for_each(
          values.rows(), values.columns(),
          maps::QuantizeUpper{values, static_cast<int>(first + column - row),
                              panel.row_range(row, values.rows()).column_range(column, values.columns())});
    });
  });
}

double KernelTriangle::bytes(Index size) {
  double total = buffer_bytes<double>(size, 2);
  for_each_panel(
      size, [&](Index first, Index width) { total += buffer_bytes<std::uint16_t>(first + width, width); });
  return total;
}

void KernelTriangle::multiply(Vector<const double> v, Vector<double> out) {
  const auto add = [&](Vector<const double> steps, Vector<double> sums) {
    backend_.for_each(sums.rows(), 1,
                      maps::ScaleAndAdd{1.0 / maps::QuantizeUpper::kSteps, steps, sums, sums});
  };
  copy(backend_, v, out);
  for (const Buffer<std::uint16_t>& panel : panels_) {
    backend_.check_interrupt();
    const Index rows = panel.rows();
    const Index width = panel.columns();
    const TwoWaySweep sweep{panel, v.head(rows), v.row_range(rows - width, width),
                            sums_.column(0).head(width), sums_.column(1).head(rows)};
    backend_.sweep_both_ways(sweep);
    add(sweep.column_sums, out.row_range(rows - width, width));
    add(sweep.row_sums, out.head(rows));
  }
}

}  // namespace greedy
