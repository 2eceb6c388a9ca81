#pragma once

#include <cstdint>
#include <optional>

#include "greedy/online.hpp"
#include "online/state.hpp"

namespace greedy {

/// A learner's options after they have been checked, with their defaults filled in.
struct OnlineSettings {
  OnlineMethod method{};
  FeatureMap feature_map{};
  Kernel kernel{};
  Index features = 0;
  Index outputs = 0;
  Index budget = 0;
  Index sketch_size = 0;
  double step = 0;
  double ridge = 0;
  std::optional<double> drift{};
  bool published = false;
  bool given_landmarks = false;
  bool fit_intercept = false;
  std::uint64_t seed = 0;

  /// The length of phi.
  [[nodiscard]] Index size() const { return budget + (fit_intercept ? 1 : 0); }
  [[nodiscard]] bool follows_leader() const {
    return method == OnlineMethod::ftl || method == OnlineMethod::sketched_ftl;
  }
  /// Whether the stream's own first rows become the landmarks.
  [[nodiscard]] bool collects_support() const {
    return feature_map == FeatureMap::nystroem && !given_landmarks;
  }
};

/// Sums of squares of values up to here cannot overflow.
inline constexpr double kLargestStreamValue = 1e100;

}  // namespace greedy
