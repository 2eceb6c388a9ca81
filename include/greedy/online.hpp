#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "greedy/context.hpp"
#include "greedy/kernel.hpp"
#include "greedy/model.hpp"
#include "greedy/view.hpp"

namespace greedy {

enum class OnlineMethod { ftl, sokr, fokr, nogd, sketched_ftl };

enum class FeatureMap {
  nystroem,  ///< On landmarks: the given ones, or the first rows that differ from each other.
  fourier,   ///< Random Fourier features of a Gaussian or multiscale kernel. They depend on no rows.
};

/// The settings of an online learner; use it as `Ftl`, `Sokr`, `Fokr`, `Nogd` or `SketchedFtl`.
/// Setting one that the method does not use is an error.
template <OnlineMethod kMethod>
struct LearnerOptions {
  /// Without a gamma, the first 50 rows fix the scaling and are predicted by their running mean.
  Kernel kernel = multiscale();
  /// The paper's b: the most landmarks, or the number of Fourier features. Default 256.
  std::optional<Index> budget{};
  /// The paper's c, for `Sokr` and `SketchedFtl`. Default 16.
  std::optional<Index> sketch_size{};
  /// For `Nogd` (default 0.3), and `Fokr` and `Sokr` (default 1). Under 2.
  std::optional<double> step{};
  /// For `Ftl` and `SketchedFtl`. Default 0.1.
  std::optional<double> ridge{};
  /// For `Ftl`: the variance per row of the weights' random walk. By default three rates are run and mixed.
  std::optional<double> drift{};
  /// For `Sokr`: the paper's update, whose weights grow without bound. It needs `step` or `expected_rows`.
  bool published = false;
  /// The paper's T, which makes the published step 1 / sqrt(T).
  std::optional<Index> expected_rows{};
  FeatureMap feature_map = FeatureMap::nystroem;
  /// Landmarks to use instead of the first rows, one per row. They take the place of `budget`.
  std::optional<View> landmarks{};
  bool fit_intercept = true;
  Index outputs = 1;
  std::uint64_t seed = 0;  ///< Of the Fourier features.

  /// The same settings for another method.
  template <OnlineMethod kOther>
  [[nodiscard]] LearnerOptions<kOther> as() const {
    return {kernel,        budget,      sketch_size, step,          ridge,   drift, published,
            expected_rows, feature_map, landmarks,   fit_intercept, outputs, seed};
  }
};

/// Follow the leader: exact ridge regression on all rows so far, optionally with drifting weights.
using Ftl = LearnerOptions<OnlineMethod::ftl>;
/// Sketched online kernel regression: F-OKR with a Frequent Directions sketch for its curvature.
using Sokr = LearnerOptions<OnlineMethod::sokr>;
/// A gradient step on the mean loss of all rows so far.
using Fokr = LearnerOptions<OnlineMethod::fokr>;
/// A gradient step on the current row's loss.
using Nogd = LearnerOptions<OnlineMethod::nogd>;
/// Follow the leader with a Frequent Directions sketch for its curvature.
using SketchedFtl = LearnerOptions<OnlineMethod::sketched_ftl>;

using OnlineOptions = std::variant<Ftl, Sokr, Fokr, Nogd, SketchedFtl>;

/// All that a learner needs to go on, as named arrays.
using OnlineState = std::map<std::string, std::vector<double>>;

/// Learns from a stream in bounded memory, predicting each row before it sees the target. How the rows are
/// cut into calls changes the predictions only by rounding.
///
/// It lives on one of the context's devices, and shares that device's handles with the context: use the two
/// from one thread at a time. A bad value throws `DataError`, and leaves the learner as it was before the
/// call.
class GREEDY_API OnlineRegressor {
 public:
  OnlineRegressor(Context& context, Index features, const OnlineOptions& options = {});
  /// Goes on from `state()`, on any device.
  OnlineRegressor(Context& context, const OnlineState& state);
  OnlineRegressor(OnlineRegressor&&) noexcept;
  OnlineRegressor& operator=(OnlineRegressor&&) noexcept;
  ~OnlineRegressor();

  /// x is rows x features; y and `predictions` are rows x outputs.
  void predict_then_learn(View x, View y, MutableView predictions);
  void learn(View x, View y);
  void predict(View x, MutableView predictions);

  /// One row with one output. On the CPU these allocate nothing once the scaling is fixed.
  /// `learn_one` returns what it predicted.
  double learn_one(std::span<const double> x, double y);
  double predict_one(std::span<const double> x);

  /// An ordinary model that predicts what the learner would now.
  [[nodiscard]] Model snapshot() const;
  [[nodiscard]] OnlineState state() const;

  [[nodiscard]] OnlineMethod method() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] Index features() const;
  [[nodiscard]] Index outputs() const;
  [[nodiscard]] Index rows_seen() const;
  /// The mean |phi|^2 of the rows last learned or predicted. For a Gaussian or multiscale kernel it is near 1
  /// while the stream stays among its landmarks, and collapses once the stream has left them behind.
  [[nodiscard]] double coverage() const;

  /// Goes into snapshots and checkpoints.
  void set_schema(TableSchema schema);

 private:
  struct Implementation;
  std::unique_ptr<Implementation> implementation_;
};

/// Writes a checkpoint: the snapshot, which `load` reads, and the state. An earlier file survives any
/// failure.
GREEDY_API void save(const OnlineRegressor& learner, const std::filesystem::path& path);
GREEDY_API OnlineRegressor resume(Context& context, const std::filesystem::path& path);

/// The same two, with the file's content in memory.
GREEDY_API std::string to_bytes(const OnlineRegressor& learner);
GREEDY_API OnlineRegressor resume_bytes(Context& context, std::string_view bytes);
GREEDY_API bool is_checkpoint(const std::filesystem::path& path);

GREEDY_API const char* name(OnlineMethod method);
GREEDY_API const char* name(FeatureMap map);

}  // namespace greedy
