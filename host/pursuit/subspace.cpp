#include "pursuit/subspace.hpp"

namespace greedy {

Subspace::Subspace(Backend& backend, Dictionary& dictionary, Index capacity, Index outputs, double cutoff)
    : backend_(backend),
      dictionary_(dictionary),
      cutoff_(cutoff),
      columns_(backend, dictionary.rows(), capacity),
      gram_(backend, capacity, capacity),
      eigenvectors_(backend, capacity, capacity),
      eigenvalues_(backend, capacity),
      norms_(backend, capacity),
      moments_(backend, capacity, outputs),
      rotated_(backend, capacity, outputs),
      solution_(backend, capacity, outputs) {}

double Subspace::bytes(Index rows, Index capacity, Index outputs) {
  // Two square matrices here, and two in the eigensolver's workspace.
  return buffer_bytes<double>(rows, capacity) + 4 * buffer_bytes<double>(capacity, capacity) +
         buffer_bytes<double>(capacity, 2 + 3 * outputs);
}

void Subspace::append(Atoms atoms, Matrix<const double> target) {
  const Index first = size();
  const Index count = std::ssize(atoms);
  atoms_.append_range(atoms);

  const Matrix<double> block = columns_.column_range(first, count);
  const Matrix<double> panel = gram_.head(size()).column_range(first, count);
  const Vector<double> norms = norms_.row_range(first, count);
  const Matrix<double> moments = moments_.row_range(first, count);
  dictionary_.columns(atoms, block);
  backend_.multiply(Product<double>{columns_.column_range(0, size()), block, panel, Transpose::yes});
  backend_.correlate(block, target, moments);

  // Normalizing these small products spares a pass over the tall block.
  backend_.for_each(count, 1, maps::RootOfDiagonal{panel.row_range(first, count), norms});
  backend_.for_each(size(), count, maps::Equilibrate{norms_, norms, panel});
  backend_.for_each(count, moments.columns(), maps::DivideRows{norms, moments});
}

void Subspace::solve_truncated() {
  copy(backend_, gram(), eigenvectors_.corner(size()));
  backend_.symmetric_eigen(eigenvectors_.corner(size()), eigenvalues_.head(size()));
  apply_truncated_inverse();
}

void Subspace::solve_truncated_for(Matrix<const double> target) {
  backend_.correlate(columns_.column_range(0, size()), target, moments_.head(size()));
  backend_.for_each(size(), moments_.columns(), maps::DivideRows{norms_, moments_});
  apply_truncated_inverse();
}

// V diag(1 / eigenvalue) V' b, applied factor by factor: an explicit pseudoinverse would lose the accuracy.
void Subspace::apply_truncated_inverse() {
  const Matrix<double> eigenvectors = eigenvectors_.corner(size());
  const Matrix<double> rotated = rotated_.head(size());
  backend_.multiply(Product<double>{eigenvectors, moments_.head(size()), rotated, Transpose::yes});
  backend_.for_each(size(), rotated.columns(),
                    maps::TruncatedDivide{eigenvalues_, size(), cutoff_ * cutoff_, rotated});
  backend_.multiply(Product<double>{eigenvectors, rotated, solution_.head(size())});
}

void Subspace::solve_factored(Matrix<const double> factor) {
  const Matrix<double> solution = solution_.head(size());
  copy(backend_, moments_.head(size()), solution);
  backend_.solve_factored(factor, solution);
}

Combination Subspace::add_projection(double keep, Matrix<double> out) {
  const Matrix<double> coefficients = solution_.head(size());
  backend_.for_each(size(), coefficients.columns(), maps::DivideRows{norms_, coefficients});
  backend_.multiply(
      Product<double>{.a = columns_.column_range(0, size()), .b = coefficients, .out = out, .beta = keep});
  return {atoms_, download_rows(backend_, coefficients), download(backend_, norms_.head(size()))};
}

}  // namespace greedy
