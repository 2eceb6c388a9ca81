#pragma once

#include <initializer_list>

#include "kernel/scaled_kernel.hpp"

namespace greedy {

/// A bound on one term of a single-precision product: |computed - K v| <= (relative |K| + absolute) |v|.
struct RoundingBound {
  double relative;
  double absolute;
};

/// Turns rows of data into the points that backends evaluate kernels on. It picks the cheapest form of the
/// kernel that keeps full accuracy on the given rows. The kernel must have no metric.
class Embedding {
 public:
  /// `others` are all the other rows that will be paired with `centers`. No matrix may be empty.
  Embedding(Backend& backend, const ScaledKernel& kernel, Matrix<const double> centers,
            std::initializer_list<Matrix<const double>> others);

  /// For rows that are not known yet, as in a stream. The caller keeps a polynomial from overflowing.
  Embedding(Backend& backend, const ScaledKernel& kernel);

  [[nodiscard]] const KernelForm& form() const { return form_; }

  /// Points that lose nothing of rows whose values are representable in T.
  /// Throws `DataError` if the kernel could overflow T.
  template <class T>
  [[nodiscard]] Buffer<T> embed(Matrix<const double> rows) const;

  /// The same in double, into memory that the caller keeps.
  void embed_into(Matrix<const double> rows, Matrix<double> points) const;

  /// Single-precision points, rounded about the mean center so that `screening_bound` holds.
  [[nodiscard]] Buffer<float> embed_for_screening(Matrix<const double> rows) const;

  /// Infinite if the kernel is not to be screened.
  [[nodiscard]] RoundingBound screening_bound() const;

 private:
  /// The columns of `frame_`.
  enum Column : Index { shift, middle, scale, count };

  static Buffer<double> import_frame(Backend& backend, const ScaledKernel& kernel);

  /// Sets the pairing, and folds the rate into the scales.
  void choose_form(bool expand);
  [[nodiscard]] Column exact_origin() const { return form_.pairing == Pairing::expansion ? middle : shift; }
  template <class T>
  void embed_about(Column origin, Matrix<const double> rows, Matrix<T> points) const;
  [[nodiscard]] double largest_polynomial() const;

  Backend& backend_;
  Kernel kernel_;
  Buffer<double> frame_;
  KernelForm form_;
  double squared_radius_ = 0;  ///< Of all rows about `middle`, in the units of the profile's argument.
};

}  // namespace greedy
