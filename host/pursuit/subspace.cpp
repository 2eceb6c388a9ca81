#include "pursuit/subspace.hpp"

namespace greedy {

Subspace::Subspace(Backend& backend, Dictionary& dictionary, Index capacity, double cutoff)
    : backend_(backend),
      dictionary_(dictionary),
      cutoff_(cutoff),
      columns_(backend, dictionary.rows(), capacity),
      gram_(backend, capacity, capacity),
      eigenvectors_(backend, capacity, capacity),
      eigenvalues_(backend, capacity),
      norms_(backend, capacity),
      moments_(backend, capacity),
      rotated_(backend, capacity),
      solution_(backend, capacity) {}

double Subspace::bytes(Index rows, Index capacity) {
  // Two square matrices here, and two in the eigensolver's workspace.
  return buffer_bytes<double>(rows, capacity) + 4 * buffer_bytes<double>(capacity, capacity) +
         5 * buffer_bytes<double>(capacity);
}

void Subspace::append(Atoms atoms, Vector<const double> vector) {
  const Index first = size();
  const Index count = std::ssize(atoms);
  atoms_.insert(atoms_.end(), atoms.begin(), atoms.end());

  const Matrix<double> block = columns_.column_range(first, count);
  const Matrix<double> panel = gram_.head(size()).column_range(first, count);
  const Vector<double> norms = norms_.row_range(first, count);
  const Vector<double> moments = moments_.row_range(first, count);
  dictionary_.columns(atoms, block);
  backend_.multiply(Product<double>{columns_.column_range(0, size()), block, panel, Transpose::yes});
  backend_.sweep(block, vector, moments);

  // Normalizing these small products spares a pass over the tall block.
  backend_.for_each(count, 1, maps::RootOfDiagonal{panel.row_range(first, count), norms});
  backend_.for_each(size(), count, maps::Equilibrate{norms_, norms, panel});
  backend_.for_each(count, 1, maps::DivideRows{norms, moments});
}

// V diag(1 / eigenvalue) V' b, applied factor by factor: an explicit pseudoinverse would lose the accuracy.
void Subspace::solve_truncated() {
  const Matrix<double> eigenvectors = eigenvectors_.corner(size());
  const Vector<double> rotated = rotated_.head(size());
  copy(backend_, gram(), eigenvectors);
  backend_.symmetric_eigen(eigenvectors, eigenvalues_.head(size()));
  backend_.multiply(Product<double>{eigenvectors, moments_.head(size()), rotated, Transpose::yes});
  backend_.for_each(size(), 1, maps::TruncatedDivide{eigenvalues_, size(), cutoff_ * cutoff_, rotated});
  backend_.multiply(Product<double>{eigenvectors, rotated, solution_.head(size())});
}

void Subspace::solve_factored(Matrix<const double> factor) {
  const Vector<double> solution = solution_.head(size());
  copy(backend_, moments_.head(size()), solution);
  backend_.solve_triangular(factor, Transpose::yes, solution);
  backend_.solve_triangular(factor, Transpose::no, solution);
}

Combination Subspace::add_projection(double keep, Vector<double> out) {
  const Vector<double> coefficients = solution_.head(size());
  backend_.for_each(size(), 1, maps::DivideRows{norms_, coefficients});
  backend_.multiply(
      Product<double>{.a = columns_.column_range(0, size()), .b = coefficients, .out = out, .beta = keep});
  return {atoms_, download(backend_, coefficients), download(backend_, norms_.head(size()))};
}

}  // namespace greedy
