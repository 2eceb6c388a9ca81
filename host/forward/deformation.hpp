#pragma once

#include <span>
#include <vector>

#include "forward/candidate.hpp"

namespace greedy {

/// How much of a metric may change.
enum class Shape { fixed, width, diagonal, full };

struct Freedom {
  Shape shape = Shape::fixed;
  bool centers = false;
  bool ridge = false;
};

/// The candidates near one, as a function of parameters that are zero there.
///
/// In the start's coordinates, rows z become z B and centers c become (c + move) B. B is diagonal, from
/// bounded logarithms, or the identity plus a full matrix, which needs a start that has a metric.
class Deformation {
 public:
  /// `start` and `sample` must outlive it.
  Deformation(Backend& backend, const Candidate& start, const Sample& sample, Freedom freedom);

  [[nodiscard]] Index size() const { return shape_size_ + move_size_ + (freedom_.ridge ? 1 : 0); }

  /// Everything below refers to the last parameters set.
  void set(std::span<const double> parameters);

  [[nodiscard]] Sample sample() const {
    return {points_.head(sample_.rows()), sample_.y, sample_.root_weights};
  }
  [[nodiscard]] Matrix<const double> centers() const {
    return points_.row_range(sample_.rows(), start_.size());
  }
  [[nodiscard]] double ridge() const;
  /// With the start's coefficients.
  [[nodiscard]] Candidate candidate() const;

  /// Room for a loss's gradient in the rows, and below them in the centers.
  [[nodiscard]] Matrix<double> point_gradient() const { return gradient_; }
  /// Turns that, which it destroys, into the gradient in the parameters.
  void pull_back(double log_ridge_gradient, std::span<double> gradient) const;

 private:
  void prepare_moves();
  [[nodiscard]] Index dimensions() const { return points_.columns(); }
  /// B, row-major, or its diagonal.
  [[nodiscard]] std::vector<double> map() const;
  /// out = points B, or points B'.
  void apply_map(Matrix<const double> points, Transpose transpose, Matrix<double> out) const;
  [[nodiscard]] Buffer<double> moves() const;

  Backend& backend_;
  const Candidate& start_;
  Sample sample_;
  Freedom freedom_;
  Index shape_size_;
  Index move_size_;
  double move_unit_;
  std::vector<double> parameters_;
  Buffer<double> unmapped_;  ///< The rows, and below them the moved centers, before B.
  Buffer<double> unmoved_;
  Buffer<double> points_;
  Buffer<double> gradient_;
  /// A move's effect on scaled features and on coordinates. Both are the identity if there is no metric.
  Buffer<double> to_features_;
  Buffer<double> to_coordinates_;
};

}  // namespace greedy
