#include "pursuit/update_rules.hpp"

#include <utility>

namespace greedy {

Update RescaledRule::apply(Atoms atoms, Approximation& f) {
  span_.project(f.residual(), atoms);
  Combination projection = span_.add_projection(1, f.values());

  std::vector<double> scale = f.best_scale();
  f.rescale(scale);
  projection.scale_outputs(scale);
  return {std::move(scale), std::move(projection)};
}

OrthogonalRule::OrthogonalRule(Backend& backend, Dictionary& dictionary, Index most_atoms, Index outputs,
                               double cutoff)
    : backend_(backend),
      cutoff_(cutoff),
      span_(backend, dictionary, most_atoms, outputs, cutoff),
      factor_(backend, most_atoms, most_atoms),
      inverse_columns_(backend) {}

double OrthogonalRule::bytes(Index rows, Index most_atoms, Index outputs, Index atoms_per_step) {
  return Subspace::bytes(rows, most_atoms, outputs) +
         buffer_bytes<double>(most_atoms, most_atoms + 2 * atoms_per_step);
}

Update OrthogonalRule::apply(Atoms atoms, Approximation& f) {
  span_.append(atoms, f.target());
  well_conditioned_ = well_conditioned_ && extend_factor(std::ssize(atoms));
  if (well_conditioned_) {
    span_.solve_factored(factor_.corner(span_.size()));
  } else {
    span_.solve_truncated();
  }
  Combination projection = span_.add_projection(0, f.values());
  f.refresh();
  return {std::vector(f.target().columns(), 0.0), std::move(projection)};
}

bool OrthogonalRule::extend_factor(Index count) {
  const Index size = span_.size();
  const Index known = size - count;

  // [R S; 0 T] with R'S = G12 and T'T = G22 - S'S.
  const Matrix<double> panel = factor_.head(size).column_range(known, count);
  const Matrix<double> above = panel.head(known);
  const Matrix<double> diagonal = panel.row_range(known, count);
  copy(backend_, span_.gram().column_range(known, count), panel);
  if (known > 0) {
    backend_.solve_triangular(factor_.corner(known), Transpose::yes, above);
    backend_.multiply(Product<double>{above, above, diagonal, Transpose::yes, -1, 1});
  }
  if (!backend_.cholesky(diagonal)) return false;

  // Large pivots do not rule out a tiny eigenvalue, but condition(G) <= trace(G) trace(G^-1) does.
  // The latter is |R^-1|_F^2, and only the new columns of R^-1 are new.
  const Matrix<double> inverse = inverse_columns_.shape(size, count);
  backend_.for_each(size, count, maps::IdentityColumns{known, inverse});
  backend_.solve_triangular(factor_.corner(size), Transpose::no, inverse);
  inverse_trace_ += squared_norm(backend_, inverse);
  return static_cast<double>(size) * inverse_trace_ * cutoff_ * cutoff_ < 1;
}

}  // namespace greedy
