#pragma once

#include "backend/buffer.hpp"

namespace greedy {

/// A symmetric matrix P - Z Z'. Columns wait in Z until they fill a block, so that rows that arrive one by
/// one only read P.
class Covariance {
 public:
  /// `settled` is P, and must outlive it.
  Covariance(Backend& backend, Matrix<double> settled, Index block)
      : backend_(backend),
        settled_(settled),
        waiting_(backend, settled.rows(), block),
        overlaps_(backend, block, block) {}

  /// out = (P - Z Z') x, for at most a block of columns. It also makes room for as many in Z.
  void multiply(Matrix<const double> x, Matrix<double> out) {
    if (count_ + x.columns() > waiting_.columns()) settle();
    // P' = P, and a sweep is the quickest way to take one column.
    x.columns() == 1 ? backend_.sweep(settled_, x, out)
                     : backend_.multiply(Product<double>{settled_, x, out});
    if (count_ == 0) return;
    const Matrix<double> overlaps = overlaps_.head(count_).column_range(0, x.columns());
    backend_.multiply(Product<double>{z(), x, overlaps, Transpose::yes});
    backend_.multiply(Product<double>{z(), overlaps, out, Transpose::no, -1, 1});
  }

  /// New columns of Z, for the caller to fill after `multiply`.
  Matrix<double> subtract_outer(Index columns) {
    count_ += columns;
    return waiting_.column_range(count_ - columns, columns);
  }

  void add_to_diagonal(double amount) {
    backend_.for_each(settled_.rows(), 1, maps::AddToDiagonal{amount, settled_});
  }

  /// Folds Z into P.
  void settle() {
    if (count_ > 0)
      backend_.multiply(Product<double>{z(), z(), settled_, Transpose::no, -1, 1, Transpose::yes});
    count_ = 0;
  }

 private:
  [[nodiscard]] Matrix<const double> z() const { return waiting_.column_range(0, count_); }

  Backend& backend_;
  Matrix<double> settled_;
  Buffer<double> waiting_;
  Buffer<double> overlaps_;
  Index count_ = 0;
};

}  // namespace greedy
