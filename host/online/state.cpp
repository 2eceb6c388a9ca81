#include "online/state.hpp"

#include <algorithm>
#include <cmath>

#include "backend/transfer.hpp"
#include "greedy/error.hpp"

namespace greedy {
namespace {

[[noreturn]] void refuse(const std::string& key) {
  throw DataError("the learner's state has no valid \"" + key + "\"");
}

}  // namespace

void StateTransfer::field(const std::string& key, std::vector<double>& values) {
  const auto finite = [](const std::vector<double>& array) {
    return std::ranges::all_of(array, [](double value) { return std::isfinite(value); });
  };
  if (!restoring()) {
    if (!finite(values)) refuse(key);
    (*saved_)[key] = values;
    return;
  }
  const auto found = state_.find(key);
  if (found == state_.end() || found->second.size() != values.size() || !finite(found->second)) refuse(key);
  values = found->second;
}

void StateTransfer::field(const std::string& key, double& value) {
  std::vector<double> one{value};
  field(key, one);
  value = one[0];
}

void StateTransfer::field(const std::string& key, std::optional<double>& value) {
  if (restoring()) value = state_.contains(key) ? std::optional(0.0) : std::nullopt;
  if (value) field(key, *value);
}

void StateTransfer::list(const std::string& key, std::vector<double>& values) {
  if (restoring()) values.resize(state_.contains(key) ? state_.at(key).size() : 0);
  if (!values.empty()) field(key, values);
}

void StateTransfer::field(const std::string& key, Backend& backend, Matrix<double> matrix) {
  std::vector<double> values =
      restoring() ? std::vector<double>(matrix.rows() * matrix.columns()) : download_rows(backend, matrix);
  field(key, values);
  if (restoring()) {
    copy(backend, row_major(values.data(), matrix.rows(), matrix.columns()), view_of(backend, matrix));
  }
}

void StateTransfer::check_count(const std::string& key, double number, double most) {
  if (number < 0 || number > most || number != std::floor(number)) refuse(key);
}

}  // namespace greedy
