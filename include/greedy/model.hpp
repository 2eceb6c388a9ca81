#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "greedy/context.hpp"
#include "greedy/kernel.hpp"
#include "greedy/view.hpp"

namespace greedy {

/// The columns of the table that a model was fitted on. All empty if it was fitted on arrays.
struct TableSchema {
  std::vector<std::string> feature_names{};  ///< Empty if the table had no header.
  std::vector<std::string> target_names{};   ///< Empty if the table had no header.
  std::vector<Index> target_positions{};     ///< Counted from 0.

  bool operator==(const TableSchema&) const = default;
};

/// With u(x) = (x - shift) * scale, feature by feature, output k of a model is
///
///     clamp(intercept[k] + sum_j coefficients[j, k] kernel(u(x), u(centers[j])), lower[k], upper[k]).
struct ModelParameters {
  Kernel kernel{};
  std::vector<double> shift{};         ///< One per feature.
  std::vector<double> scale{};         ///< One per feature.
  std::vector<double> centers{};       ///< centers x features, row-major, in the caller's units.
  std::vector<double> coefficients{};  ///< centers x outputs, row-major.
  std::vector<double> intercept{};     ///< One per output.
  std::vector<double> lower{};         ///< One per output; -infinity if predictions are not truncated.
  std::vector<double> upper{};         ///< One per output; +infinity likewise.
  TableSchema schema{};

  bool operator==(const ModelParameters&) const = default;
};

/// A fitted kernel expansion. It is immutable, lives in host memory and belongs to no device.
class GREEDY_API Model {
 public:
  /// Throws `DataError` unless the parameters are finite and their sizes agree.
  explicit Model(ModelParameters parameters);

  [[nodiscard]] const ModelParameters& parameters() const { return parameters_; }
  [[nodiscard]] Index features() const { return std::ssize(parameters_.scale); }
  [[nodiscard]] Index outputs() const { return std::ssize(parameters_.intercept); }
  [[nodiscard]] Index center_count() const { return std::ssize(parameters_.centers) / features(); }

  /// Writes the predictions for `queries` (rows x features) to `out` (rows x outputs). Computes in double,
  /// in batches that fit the memory budget.
  void predict(Context& context, View queries, MutableView out) const;

  /// The same, into a new row-major array.
  [[nodiscard]] std::vector<double> predict(Context& context, View queries) const;

 private:
  ModelParameters parameters_;
};

/// Writes a safetensors file. If this fails or is killed, an earlier file at `path` stays intact.
GREEDY_API void save(const Model& model, const std::filesystem::path& path);

/// Throws `FileError` if the file is cut short, altered, or from a later version of the library.
GREEDY_API Model load(const std::filesystem::path& path);

}  // namespace greedy
