#pragma once

#include <span>

#include "backend/transfer.hpp"
#include "kernel/evaluation.hpp"

namespace greedy {

/// Positions in a dictionary.
using Atoms = std::span<const Index>;

/// A matrix D whose columns are the atoms, in the caller's scale: they are not normalized.
class Dictionary {
 public:
  Dictionary(Index rows, Index size) : rows_(rows), size_(size) {}
  Dictionary(const Dictionary&) = delete;
  Dictionary& operator=(const Dictionary&) = delete;
  virtual ~Dictionary() = default;

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index size() const { return size_; }

  virtual void columns(Atoms atoms, Matrix<double> out) = 0;
  virtual void squared_norms(Vector<double> out) = 0;
  /// out = D' v
  virtual void correlate(Matrix<const double> v, Matrix<double> out) = 0;

 private:
  Index rows_;
  Index size_;
};

/// Sample weights, as the roots by which the rows of a dictionary and of its target are multiplied.
class RowWeights {
 public:
  /// No roots means that all are 1. They must outlive it.
  RowWeights(Backend& backend, Vector<const double> roots)
      : backend_(backend), roots_(roots), room_(backend) {}

  void apply(Matrix<double> values) const;
  /// The same on a copy, which is valid until the next call.
  Matrix<const double> times(Matrix<const double> v);
  [[nodiscard]] Buffer<double> squares(Index rows) const;

 private:
  Backend& backend_;
  Vector<const double> roots_;
  Scratch<double> room_;
};

/// Picks columns of an unevaluated kernel matrix by gathering their centers.
template <class T>
class KernelColumns {
 public:
  KernelColumns(Backend& backend, const Pairs<T>& all)
      : backend_(backend), all_(all), indices_(backend), centers_(backend) {}

  [[nodiscard]] const Pairs<T>& all() const { return all_; }

  /// Valid until the next call.
  Pairs<T> pick(Atoms atoms) {
    const Matrix<T> centers = centers_.shape(std::ssize(atoms), all_.z.columns());
    return {all_.form, all_.x, gather_rows(backend_, all_.z, upload(backend_, atoms, indices_), centers)};
  }

 private:
  Backend& backend_;
  Pairs<T> all_;
  Scratch<Index> indices_;
  Scratch<T> centers_;
};

/// A dictionary that is stored whole, in double.
class MatrixDictionary final : public Dictionary {
 public:
  MatrixDictionary(Backend& backend, Buffer<double> matrix);

  void columns(Atoms atoms, Matrix<double> out) override;
  void squared_norms(Vector<double> out) override;
  void correlate(Matrix<const double> v, Matrix<double> out) override;

 private:
  Backend& backend_;
  Buffer<double> matrix_;
  Scratch<Index> indices_;
};

/// Kernel columns that are computed again whenever they are needed. The points must outlive it.
class KernelDictionary final : public Dictionary {
 public:
  KernelDictionary(Backend& backend, const Pairs<double>& pairs, Vector<const double> root_weights);

  void columns(Atoms atoms, Matrix<double> out) override;
  void squared_norms(Vector<double> out) override;
  void correlate(Matrix<const double> v, Matrix<double> out) override;

 private:
  Backend& backend_;
  KernelColumns<double> kernel_;
  RowWeights weights_;
};

}  // namespace greedy
