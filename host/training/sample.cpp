#include "training/sample.hpp"

#include "backend/transfer.hpp"

namespace greedy {

void weigh_rows(Backend& backend, Vector<const double> root_weights, Matrix<double> values) {
  if (root_weights.rows() == 0) return;
  backend.for_each(values.rows(), values.columns(), maps::MultiplyRows{root_weights, values});
}

double total_weight(Backend& backend, const Sample& sample) {
  if (!sample.weighted()) return static_cast<double>(sample.rows());
  return backend.reduce(sample.rows(), reductions::Moments{sample.root_weights}).second;
}

StoredSample::StoredSample(Backend& backend, Index rows, Index features, Index outputs, bool weighted)
    : table_(backend, rows, features + outputs + (weighted ? 1 : 0)) {
  x = table_.column_range(0, features);
  y = table_.column_range(features, outputs);
  if (weighted) root_weights = table_.column(features + outputs);
}

StoredSample StoredSample::pick(Backend& backend, std::span<const Index> order,
                                std::span<const double> new_root_weights) const {
  StoredSample picked(backend, std::ssize(order), x.columns(), outputs(),
                      weighted() || !new_root_weights.empty());
  Scratch<Index> indices(backend);
  gather_rows(backend, table_, upload(backend, order, indices),
              picked.table_.column_range(0, table_.columns()));
  if (!new_root_weights.empty()) {
    copy(backend, new_root_weights, view_of(backend, picked.table_.column(x.columns() + outputs())));
  }
  picked.positions.reserve(order.size());
  for (const Index row : order) picked.positions.push_back(position(row));
  return picked;
}

}  // namespace greedy
