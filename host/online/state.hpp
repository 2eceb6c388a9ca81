#pragma once

#include <string>
#include <vector>

#include "backend/backend.hpp"
#include "greedy/online.hpp"

namespace greedy {

/// Carries a learner's state to or from named arrays. Each part lists its fields once, for both directions.
/// Restoring throws `DataError` if an array is missing, has the wrong size or is not finite.
class StateTransfer {
 public:
  static StateTransfer saving_to(OnlineState& state) { return {state, &state}; }
  static StateTransfer restoring_from(const OnlineState& state) { return {state, nullptr}; }

  [[nodiscard]] bool restoring() const { return saved_ == nullptr; }

  void field(const std::string& key, std::vector<double>& values);
  void field(const std::string& key, double& value);
  void field(const std::string& key, Backend& backend, Matrix<double> matrix);

  /// An integer, boolean or enumerator from 0 to `most`.
  template <class T>
  void field(const std::string& key, T& value, T most) {
    auto number = static_cast<double>(value);
    field(key, number);
    check_count(key, number, static_cast<double>(most));
    value = static_cast<T>(static_cast<Index>(number));
  }

  /// Absent from the state if it has no value.
  void field(const std::string& key, std::optional<double>& value);
  /// Of any length, and absent if it is empty.
  void list(const std::string& key, std::vector<double>& values);

 private:
  StateTransfer(const OnlineState& state, OnlineState* saved) : state_(state), saved_(saved) {}
  static void check_count(const std::string& key, double number, double most);

  const OnlineState& state_;
  OnlineState* saved_;
};

/// Counts up to here are exact as doubles.
inline constexpr Index kLargestCount = Index{1} << 53;

}  // namespace greedy
