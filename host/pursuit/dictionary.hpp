#pragma once

#include <optional>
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
  /// The same for a few atoms.
  virtual void correlate(Atoms atoms, Vector<const double> v, Vector<double> out) = 0;

  /// Set if `screen` is cheaper than `correlate`, and then bounds its error.
  [[nodiscard]] virtual std::optional<RoundingBound> screening_bound() const { return std::nullopt; }
  /// out = D' v, roughly.
  virtual void screen(Vector<const double> v, Vector<double> out) { correlate(v, out); }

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
  void correlate(Atoms atoms, Vector<const double> v, Vector<double> out) override;

 private:
  Backend& backend_;
  Buffer<double> matrix_;
  Scratch<Index> indices_;
  Scratch<double> picked_;
};

/// The kernel matrix in single precision, for screening.
struct Screen {
  Pairs<float> pairs;
  RoundingBound bound;
  bool stored;
};

/// Kernel columns that are computed again whenever they are needed in double.
class KernelDictionary final : public Dictionary {
 public:
  /// The points must outlive the dictionary.
  KernelDictionary(Backend& backend, const Pairs<double>& pairs, const std::optional<Screen>& screen);

  void columns(Atoms atoms, Matrix<double> out) override;
  void squared_norms(Vector<double> out) override;
  void correlate(Vector<const double> v, Vector<double> out) override;
  void correlate(Atoms atoms, Vector<const double> v, Vector<double> out) override;
  [[nodiscard]] std::optional<RoundingBound> screening_bound() const override;
  void screen(Vector<const double> v, Vector<double> out) override;

 private:
  Backend& backend_;
  KernelColumns<double> kernel_;
  std::optional<Screen> screen_;
  Buffer<float> stored_screen_;
};

}  // namespace greedy
