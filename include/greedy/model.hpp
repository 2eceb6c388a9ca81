#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "greedy/context.hpp"
#include "greedy/kernel.hpp"
#include "greedy/view.hpp"

namespace greedy {

/// How one column of a table becomes features.
struct ColumnEncoding {
  /// If there are any, the column is one feature per level: 1 where the cell holds that level, and 0
  /// elsewhere.
  std::vector<std::string> levels{};
  double fill = 0;  ///< Otherwise it is one feature, and a missing cell takes this value.

  bool operator==(const ColumnEncoding&) const = default;
};

/// The table that a model was fitted on. All empty if it was fitted on arrays.
struct TableSchema {
  std::vector<std::string> feature_names{};  ///< One per feature column. Empty if the table had no header.
  std::vector<std::string> target_names{};   ///< Empty if the table had no header.
  std::vector<Index> target_positions{};     ///< Counted from 0.
  std::vector<Index> unused_positions{};     ///< Of columns that are neither, such as weights.
  /// One per feature column. If there are none, each is one feature and no cell may be missing.
  std::vector<ColumnEncoding> encodings{};
  std::vector<std::string> missing_markers{};  ///< Besides the usual ones.
  /// A classifier's classes, where `labels` cannot tell them: two for one output, or else one per output.
  std::vector<std::string> classes{};
  bool classes_are_numbers = false;

  bool operator==(const TableSchema&) const = default;
};

/// With u(x) = ((x - shift) * scale) metric, where * is feature by feature, output k of a model is
///
///     clamp(intercept[k] + sum_j coefficients[j, k] kernel(u(x), u(centers[j])), lower[k], upper[k]).
struct ModelParameters {
  Kernel kernel{};                     ///< With a gamma. Length scales are part of `scale`.
  std::vector<double> shift{};         ///< One per feature.
  std::vector<double> scale{};         ///< One per feature.
  std::vector<double> metric{};        ///< features x dimensions, row-major; empty for the identity.
  std::vector<double> centers{};       ///< centers x features, row-major, in the caller's units.
  std::vector<double> coefficients{};  ///< centers x outputs, row-major.
  std::vector<double> intercept{};     ///< One per output.
  std::vector<double> lower{};         ///< One per output; -infinity if predictions are not truncated.
  std::vector<double> upper{};         ///< One per output; +infinity likewise.
  TableSchema schema{};
  /// Empty, unless the model is a classifier. Then each output has two, and predicts the log odds of the
  /// second.
  std::vector<double> labels{};

  bool operator==(const ModelParameters&) const = default;
};

namespace cpu {
struct PointModel;
}

/// A fitted kernel expansion. It is immutable, lives in host memory and belongs to no device.
class GREEDY_API Model {
 public:
  /// Throws `DataError` unless the parameters are finite and their sizes agree.
  explicit Model(ModelParameters parameters);

  [[nodiscard]] const ModelParameters& parameters() const { return parameters_; }
  [[nodiscard]] Index features() const { return std::ssize(parameters_.scale); }
  [[nodiscard]] Index outputs() const { return std::ssize(parameters_.intercept); }
  [[nodiscard]] Index center_count() const { return std::ssize(parameters_.centers) / features(); }
  [[nodiscard]] Model with_schema(TableSchema schema) const;

  /// Writes the predictions for `queries` (rows x features) to `out` (rows x outputs). Computes in double,
  /// in batches that fit the memory budget.
  void predict(Context& context, View queries, MutableView out) const;

  /// The same, into a new row-major array.
  [[nodiscard]] std::vector<double> predict(Context& context, View queries) const;

  // These compute on the calling thread, allocate nothing, and may be called from many threads at once.

  /// Writes the prediction for one point, one value per output.
  void predict_one(std::span<const double> point, std::span<double> values) const;
  /// The same for a model with one output.
  [[nodiscard]] double predict_one(std::span<const double> point) const;
  /// Writes the derivative of each output in each feature (outputs x features, row-major), in the caller's
  /// units. It is zero for an output that is truncated at this point.
  void jacobian(std::span<const double> point, std::span<double> derivative) const;

 private:
  ModelParameters parameters_;
  std::shared_ptr<const cpu::PointModel> packed_;
};

/// Writes a safetensors file. If this fails or is killed, an earlier file at `path` stays intact.
GREEDY_API void save(const Model& model, const std::filesystem::path& path);

/// Throws `FileError` if the file is cut short, altered, or from a later version of the library.
GREEDY_API Model load(const std::filesystem::path& path);

/// The same two, with the file's content in memory.
GREEDY_API std::string to_bytes(const Model& model);
GREEDY_API Model load_bytes(std::string_view bytes);

/// A C99 header with `<prefix>_predict` and `<prefix>_jacobian`, which need only libm and allocate nothing.
/// Throws `SettingError` unless the prefix is an identifier.
GREEDY_API std::string to_c_header(const Model& model, std::string_view prefix = "model");

}  // namespace greedy
