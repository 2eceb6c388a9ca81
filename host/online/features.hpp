// Feature maps: from rows of data to the vectors phi on which every online learner is linear.
#pragma once

#include <memory>
#include <optional>

#include "kernel/embedding.hpp"
#include "online/settings.hpp"

namespace greedy {

/// phi(x) is a linear function of the kernel between x and a set of centers. Each call takes at most the
/// backend's `batch_rows`, and writes one column of `budget` entries per row.
class Features {
 public:
  Features(const Features&) = delete;
  Features& operator=(const Features&) = delete;
  virtual ~Features() = default;

  /// Must be called before any rows are mapped. Later calls may change only the scale of a feature in which
  /// all rows so far were equal to the shift.
  virtual void set_scaling(const ScaledKernel& kernel) = 0;

  /// Landmarks that the caller gave, until `set_scaling` has taken them in.
  [[nodiscard]] virtual Matrix<const double> waiting_landmarks() const { return {}; }

  /// Call this after a new scaling. Landmarks can say nothing about a feature that was constant when they
  /// were chosen, so part of the budget is kept back while there are such features, and let go as they move.
  virtual void ration_landmarks(bool /*constants_remain*/) {}

  virtual void map(Matrix<const double> x, Matrix<double> phi) = 0;

  /// The same for rows that are being learned, from which the map itself may grow.
  /// Returns how many of them, from the first on, came before it was complete.
  virtual Index map_and_grow(Matrix<const double> x, Matrix<double> phi) {
    map(x, phi);
    return 0;
  }

  /// The function phi(x)' weights as a kernel expansion: all of a model but its intercept and bounds.
  [[nodiscard]] ModelParameters expand(Matrix<const double> weights) const;

  virtual void transfer(StateTransfer& state) = 0;

 protected:
  Features(Backend& backend, const OnlineSettings& settings);

  virtual void to_coefficients(Matrix<const double> weights, Matrix<double> coefficients) const = 0;

  void embed_centers(const ScaledKernel& kernel);
  /// out(center, row) = kernel(center, row). Returns the embedded rows.
  Matrix<const double> evaluate(Matrix<const double> x, Matrix<double> out);

  Backend& backend_;
  ScaledKernel kernel_;
  std::optional<Embedding> embedding_;
  Index count_ = 0;         ///< The centers in use. The rest are zeros.
  Buffer<double> centers_;  ///< In the caller's units.
  Buffer<double> points_;   ///< The centers, embedded.

 private:
  Scratch<double> row_points_;
};

/// `landmarks` is empty unless the settings say that they are given and the learner is a new one.
std::unique_ptr<Features> make_features(Backend& backend, const OnlineSettings& settings,
                                        Buffer<double> landmarks);

}  // namespace greedy
