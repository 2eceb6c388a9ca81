#include "backend/transfer.hpp"

#include <algorithm>
#include <cstdlib>

#include "backend/host_backend.hpp"

namespace greedy {
namespace {

constexpr Index kLargestStage = Index{64} << 20;

bool runs_along_rows(View view) {
  return view.columns > 1 && (view.rows == 1 || std::abs(view.column_stride) < std::abs(view.row_stride));
}

bool is_dense_column_major(View view) {
  return (view.rows == 1 || view.row_stride == 1) && (view.columns == 1 || view.column_stride == view.rows);
}

/// A dense column-major view of `memory`, with the shape and precision of `like`.
MutableView dense_like(View like, void* memory, Memory where) {
  return like.scalar == Scalar::float32
             ? column_major(static_cast<float*>(memory), like.rows, like.columns, where)
             : column_major(static_cast<double*>(memory), like.rows, like.columns, where);
}

void copy_in_place(Backend& backend, View from, MutableView to) {
  // Rows are the fast axis of a map. Run it along the destination, unless that side is short.
  if (runs_along_rows(to) && to.columns >= 32) {
    from = from.transposed();
    to = to.transposed();
  }
  backend.for_each(to.rows, to.columns, maps::Copy{from, to});
}

void copy_on_host(View from, MutableView to) { map_serially(0, to.rows, to.columns, maps::Copy{from, to}); }

/// Crosses the bus through a dense stage on the device, laid out like the host's side.
void copy_through_stage(Backend& backend, View from, MutableView to) {
  const bool uploading = from.memory == Memory::host;
  const View host = uploading ? from : View(to);
  const Index bytes = host.rows * host.columns * host.element_size();
  const Buffer<char> memory(backend, bytes);
  const MutableView stage = dense_like(host, Elements(memory).data, Memory::device);

  std::vector<char> packed(is_dense_column_major(host) ? 0 : bytes);
  const MutableView packed_view = dense_like(host, packed.data(), Memory::host);
  if (uploading) {
    if (!packed.empty()) copy_on_host(from, packed_view);
    backend.upload(packed.empty() ? from.data : packed.data(), stage.data, bytes);
    copy_in_place(backend, stage, to);
  } else {
    copy_in_place(backend, from, stage);
    backend.download(stage.data, packed.empty() ? to.data : packed.data(), bytes);
    if (!packed.empty()) copy_on_host(packed_view, to);
  }
}

}  // namespace

void copy(Backend& backend, View from, MutableView to) {
  if (to.rows == 0 || to.columns == 0) return;
  if (from.memory == to.memory) {
    return to.memory == backend.traits().memory ? copy_in_place(backend, from, to) : copy_on_host(from, to);
  }

  const View host = from.memory == Memory::host ? from : View(to);
  if (runs_along_rows(host)) {
    from = from.transposed();
    to = to.transposed();
  }
  const Index capacity = std::max<Index>(std::min(kLargestStage, backend.available_bytes() / 2) / 8, 1);
  const Index rows_per_stage = std::min(to.rows, capacity);
  const Index columns_per_stage = capacity / rows_per_stage;
  for (Index column = 0; column < to.columns; column += columns_per_stage) {
    for (Index row = 0; row < to.rows; row += rows_per_stage) {
      const auto part = [&](auto view) {
        return view.row_range(row, std::min(rows_per_stage, view.rows - row))
            .column_range(column, std::min(columns_per_stage, view.columns - column));
      };
      copy_through_stage(backend, part(from), part(to));
    }
  }
}

void import_picked(Backend& backend, View from, std::span<const Index> rows, Matrix<double> to) {
  if (from.memory == backend.traits().memory) {
    Scratch<Index> indices(backend);
    return backend.for_each(to.rows(), to.columns(),
                            maps::GatherView{from, upload(backend, rows, indices), to});
  }
  std::vector<double> picked(to.rows() * to.columns());
  map_serially(0, to.rows(), to.columns(),
               maps::GatherView{from, Vector<const Index>(rows.data(), to.rows(), 1, to.rows()),
                                Matrix<double>(picked.data(), to.rows(), to.columns(), to.rows())});
  copy(backend, column_major(picked.data(), to.rows(), to.columns()), view_of(backend, to));
}

std::vector<double> download_rows(Backend& backend, Matrix<const double> matrix) {
  if (matrix.columns() == 1) return download(backend, matrix.column(0));  // Needs no stage.
  std::vector<double> values(matrix.rows() * matrix.columns());
  copy(backend, view_of(backend, matrix), row_major(values.data(), matrix.rows(), matrix.columns()));
  return values;
}

std::vector<double> download_picked(Backend& backend, Matrix<const double> matrix,
                                    std::span<const Index> rows) {
  const Buffer<double> picked(backend, std::ssize(rows), matrix.columns());
  import_picked(backend, view_of(backend, matrix), rows, picked);
  return download_rows(backend, picked);
}

}  // namespace greedy
