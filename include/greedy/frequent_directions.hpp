#pragma once

#include <memory>
#include <vector>

#include "greedy/context.hpp"
#include "greedy/view.hpp"

namespace greedy {

enum class SketchBuffer {
  doubled,  ///< Hold up to 2c rows, and shrink once per c + 1 new ones.
  per_row,  ///< Hold c rows, and shrink after every row, as first published.
};

enum class Shrink {
  gram,  ///< By the eigenvectors of B B': fast, and accurate to rounding of the largest direction squared.
  svd,   ///< By a singular value decomposition of B.
};

struct SketchOptions {
  SketchBuffer buffer = SketchBuffer::doubled;
  Shrink shrink = Shrink::gram;
};

/// A few rows B that stand in for a stream of rows A. With c the sketch size, A'A - B'B is positive
/// semidefinite, and for every k < c
///
///     |A'A - B'B|_2 <= error_bound() <= |A - A_k|_F^2 / (c - k),
///
/// where A_k is the best approximation of rank k. It lives on one of the context's devices, and shares that
/// device's handles with the context: use the two from one thread at a time.
class GREEDY_API FrequentDirections {
 public:
  FrequentDirections(Context& context, Index columns, Index sketch_size, const SketchOptions& options = {});
  FrequentDirections(FrequentDirections&&) noexcept;
  FrequentDirections& operator=(FrequentDirections&&) noexcept;
  ~FrequentDirections();

  /// Takes in rows x columns. A bad value throws `DataError`, and leaves the sketch as it was.
  void update(View rows);

  /// Makes this a sketch of both streams. The other must have the same columns and sketch size.
  void merge(const FrequentDirections& other);
  /// The same with the other's `sketch()` and `error_bound()`. Merging into a new sketch restores a saved
  /// one.
  void merge(View rows, double error_bound);

  [[nodiscard]] Index columns() const;
  [[nodiscard]] Index sketch_size() const;
  /// The rows of B: fewer than 2c, or than c with `SketchBuffer::per_row`.
  [[nodiscard]] Index rows() const;
  /// B, row-major.
  [[nodiscard]] std::vector<double> sketch() const;
  [[nodiscard]] double error_bound() const;

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

}  // namespace greedy
