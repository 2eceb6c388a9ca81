#include "greedy/frequent_directions.hpp"

#include <algorithm>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "api/fault_guard.hpp"
#include "backend/transfer.hpp"
#include "greedy/error.hpp"
#include "online/settings.hpp"
#include "online/sketch.hpp"

namespace greedy {

struct FrequentDirections::Implementation {
  std::shared_ptr<Backend> backend;
  Index columns;
  Index sketch_size;
  Sketch sketch;
  FaultGuard guard{};
};

FrequentDirections::FrequentDirections(Context& context, Index columns, Index sketch_size,
                                       const SketchOptions& options) {
  check_count("columns", columns);
  check_count("sketch_size", sketch_size);
  Backend& backend =
      context.backends().place_stream(static_cast<double>(columns) * static_cast<double>(sketch_size));
  implementation_ = std::make_unique<Implementation>(Implementation{
      backend.shared_from_this(), columns, sketch_size, Sketch(backend, columns, sketch_size, options)});
}

FrequentDirections::FrequentDirections(FrequentDirections&&) noexcept = default;
FrequentDirections& FrequentDirections::operator=(FrequentDirections&&) noexcept = default;
FrequentDirections::~FrequentDirections() = default;

void FrequentDirections::update(View rows) { merge(rows, 0); }

void FrequentDirections::merge(const FrequentDirections& other) {
  if (other.columns() != columns() || other.sketch_size() != sketch_size()) {
    throw DataError("sketches can be merged only if they have the same columns and sketch size");
  }
  // Through the host, since the other sketch may be on another device, or be this one.
  const std::vector<double> rows = other.sketch();
  merge(row_major(rows.data(), other.rows(), columns()), other.error_bound());
}

void FrequentDirections::merge(View rows, double error_bound) {
  Backend& backend = *implementation_->backend;
  Sketch& own = implementation_->sketch;
  check_shape(rows, "rows", kAnySize, columns());
  check_values(backend, rows, "rows", kLargestStreamValue);
  check_range("error_bound", error_bound, "at least 0", [](double value) { return value >= 0; });
  implementation_->guard.run([&] {
    if (error_bound > 0) backend.for_each(1, 1, maps::AddToDiagonal{error_bound, own.shrinkage()});
    for (Index first = 0; first < rows.rows; first += own.capacity()) {
      if (first > 0) backend.check_interrupt();
      own.update(rows.row_range(first, std::min(own.capacity(), rows.rows - first)).transposed());
    }
    backend.synchronize();
  });
}

Index FrequentDirections::columns() const { return implementation_->columns; }
Index FrequentDirections::sketch_size() const { return implementation_->sketch_size; }
Index FrequentDirections::rows() const { return implementation_->sketch.size(); }

std::vector<double> FrequentDirections::sketch() const {
  implementation_->guard.check();
  Backend& backend = *implementation_->backend;
  std::vector<double> values(rows() * columns());
  copy(backend, view_of(backend, implementation_->sketch.rows()),
       column_major(values.data(), columns(), rows()));
  return values;
}

double FrequentDirections::error_bound() const {
  implementation_->guard.check();
  return download(*implementation_->backend, implementation_->sketch.shrinkage())[0];
}

}  // namespace greedy
