#include "sparse/atoms.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"

namespace greedy {

UnitColumns::UnitColumns(Backend& backend, Buffer<double> columns)
    : values(std::move(columns)), norms(backend, values.columns()) {
  const Buffer<double> ones = filled(backend, 1, values.rows());
  backend.run_each(values.columns(), static_cast<double>(values.rows()),
                   routines::NormalizeColumn{values.rows(), values, ones, norms});
  host_norms = download(backend, norms);
  if (std::isinf(std::ranges::max(host_norms)))
    throw DataError("the norm of a column overflows double precision");
}

void UnitColumns::restore_scale(SparseCode& code, double signal_norm) const {
  for (std::size_t i = 0; i < code.support.size(); ++i) {
    code.coefficients[i] = code.coefficients[i] * signal_norm / host_norms[code.support[i]];
    if (!std::isfinite(code.coefficients[i]))
      throw DataError("a coefficient overflows; rescale the atoms or the signals");
  }
  for (double& norm : code.residual_norms) norm *= signal_norm;
}

double largest_overlap(Backend& backend, const UnitColumns& atoms) {
  const Index count = atoms.values.columns();
  const Index width = std::clamp<Index>(backend.available_bytes() / 2 / (count * kSizeOf<double>), 1,
                                        std::min<Index>(count, 256));
  const Buffer<double> tiles(backend, count, width);
  double largest = 0;
  for (Index first = 0; first < count; first += width) {
    const Matrix<double> tile = tiles.head(count - first).column_range(0, std::min(width, count - first));
    backend.multiply(Product<double>{atoms.values.column_range(first, tile.rows()),
                                     atoms.values.column_range(first, tile.columns()), tile, Transpose::yes});
    largest =
        std::max(largest, backend.reduce(tile.rows(), reductions::Overlap{tile, tile.columns()}).largest);
  }
  return largest > 1 - 1e-13 ? 1 : largest;  // A repeated atom, up to rounding.
}

}  // namespace greedy
