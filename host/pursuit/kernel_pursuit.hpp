#pragma once

#include <memory>
#include <optional>

#include "pursuit/pursuit.hpp"
#include "training/settings.hpp"

namespace greedy {

struct Problem {
  Sample training;
  std::optional<Sample> validation{};
  std::optional<Matrix<const double>> given_centers{};

  [[nodiscard]] Matrix<const double> centers() const { return given_centers.value_or(training.x); }
};

/// A pursuit whose atoms are kernel columns: assembles its parts and owns what they refer to.
class KernelPursuit {
 public:
  KernelPursuit(Backend& backend, const Problem& problem, const ScaledKernel& kernel,
                const Settings& settings, const std::vector<RowLoss>& losses = {});

  [[nodiscard]] Pursuit& pursuit() { return *pursuit_; }
  [[nodiscard]] Storage storage() const { return storage_; }

  /// The kernel between the validation rows, which the problem must have, and the centers.
  [[nodiscard]] Pairs<double> validation_pairs() const { return {form_, validation_, exact_.centers}; }

 private:
  template <class T>
  struct Points {
    Buffer<T> centers;
    Buffer<T> rows;  ///< Empty if the centers are the rows.

    [[nodiscard]] Pairs<T> pairs(const KernelForm& form) const {
      return {form, rows.rows() > 0 ? rows : centers, centers};
    }
  };

  std::unique_ptr<Dictionary> make_dictionary(Backend& backend, Vector<const double> root_weights) const;
  std::unique_ptr<Selection> make_selection(Backend& backend, const Sample& rows, Buffer<double> usable,
                                            RoundingBound bound, const Auto& options) const;

  KernelForm form_;
  Storage storage_;
  Points<double> exact_;
  Points<float> rounded_;  ///< Empty if nothing is screened.
  Buffer<double> validation_;
  std::unique_ptr<Dictionary> dictionary_;
  std::unique_ptr<ConvexLoss> loss_;  ///< Null for the squared loss.
  std::unique_ptr<Pursuit> pursuit_;
};

}  // namespace greedy
