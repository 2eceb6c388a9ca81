#pragma once

#include <span>

#include "backend/transfer.hpp"
#include "kernel/embedding.hpp"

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
  virtual void correlate(Vector<const double> v, Vector<double> out) = 0;

 private:
  Index rows_;
  Index size_;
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
  void correlate(Vector<const double> v, Vector<double> out) override;

 private:
  Backend& backend_;
  Buffer<double> matrix_;
  Scratch<Index> indices_;
};

/// Kernel columns that are computed again whenever they are needed. The points must outlive it.
class KernelDictionary final : public Dictionary {
 public:
  KernelDictionary(Backend& backend, const Pairs<double>& pairs);

  void columns(Atoms atoms, Matrix<double> out) override;
  void squared_norms(Vector<double> out) override;
  void correlate(Vector<const double> v, Vector<double> out) override;

 private:
  Backend& backend_;
  KernelColumns<double> kernel_;
};

/// A cheaper way to correlate with kernel columns: in single precision, with a bound on the error.
/// The points must outlive it.
class Screen {
 public:
  Screen(Backend& backend, const Pairs<double>& exact, const Pairs<float>& rounded, RoundingBound bound,
         bool store);

  [[nodiscard]] const RoundingBound& bound() const { return bound_; }
  /// out = K' v, within the bound.
  void estimate(Vector<const double> v, Vector<double> out);
  /// The same in double, for a few atoms.
  void rescore(Atoms atoms, Vector<const double> v, Vector<double> out);

 private:
  Backend& backend_;
  KernelColumns<double> exact_;
  Pairs<float> rounded_;
  RoundingBound bound_;
  Buffer<float> stored_;
};

}  // namespace greedy
