#include "online/constant_features.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "backend/transfer.hpp"
#include "online/warm_up.hpp"

namespace greedy {

void RunningSpread::add(double value) {
  const double before = value - mean;
  mean += before / ++count;
  squares += before * (value - mean);
}

double RunningSpread::deviation() const { return std::sqrt(squares / std::max(count, 1.0)); }

double constant_slack(double value) { return std::max(1e-12 * std::abs(value), 1 / kLargestStreamValue); }

ConstantFeatures::ConstantFeatures(Backend& backend, ScaledKernel& scaling)
    : backend_(backend), scaling_(scaling), since_move_(scaling.scale.size()) {}

void ConstantFeatures::refresh() {
  bounds_ = {};
  if (!std::ranges::contains(scaling_.scale, 0)) return;
  std::vector<double> columns = scaling_.shift;
  for (std::size_t k = 0; k < since_move_.size(); ++k) {
    columns.push_back(scaling_.scale[k] == 0 ? constant_slack(scaling_.shift[k]) : HUGE_VAL);
  }
  bounds_ = import_view(backend_, column_major(columns.data(), std::ssize(since_move_), 2));
}

bool ConstantFeatures::leaves_constant(Index feature, double value) const {
  const double constant = scaling_.shift[feature];
  return scaling_.scale[feature] == 0 && std::abs(value - constant) > constant_slack(constant);
}

void ConstantFeatures::set_scale(Index feature, const RunningSpread& seen) {
  // A feature that has only stepped to another level will step again, probably further.
  const double step = std::abs(seen.mean - scaling_.shift[feature]);
  scaling_.scale[feature] = 1 / (seen.deviation() > step / 4 ? seen.deviation() : 4 * step);
}

ConstantFeatures::Watched ConstantFeatures::watch(Matrix<double> x) {
  if (!any()) return {x.rows(), false};
  if (std::ranges::none_of(since_move_, [](const RunningSpread& seen) { return seen.count > 0; })) {
    const reductions::FindMove find{x, x.rows(), x.columns(), bounds_.column(0), bounds_.column(1)};
    const Index still = x.rows() - static_cast<Index>(backend_.reduce(x.rows(), find).largest);
    if (still > 0) return {still, false};
  }

  const std::vector<double> values = download_rows(backend_, x.head(std::min(x.rows(), WarmUp::kRows)));
  Watched watched{0, false};
  for (const double* row = values.data(); row != values.data() + values.size() && !watched.rescaled;
       row += x.columns()) {
    ++watched.rows;
    for (Index k = 0; k < x.columns(); ++k) {
      if (since_move_[k].count > 0 || leaves_constant(k, row[k])) since_move_[k].add(row[k]);
      watched.rescaled = watched.rescaled || since_move_[k].count >= WarmUp::kRows;
    }
  }
  for (Index k = 0; k < x.columns(); ++k) {
    if (since_move_[k].count > 0) fill(backend_, x.head(watched.rows).column(k), scaling_.shift[k]);
    if (since_move_[k].count >= WarmUp::kRows) set_scale(k, std::exchange(since_move_[k], {}));
  }
  return watched;
}

void ConstantFeatures::scale_by(Matrix<const double> landmarks) {
  const std::vector<double> values = download_rows(backend_, landmarks);
  for (Index k = 0; k < landmarks.columns(); ++k) {
    RunningSpread seen;
    bool moves = false;
    for (Index i = 0; i < landmarks.rows(); ++i) {
      seen.add(values[i * landmarks.columns() + k]);
      moves = moves || leaves_constant(k, values[i * landmarks.columns() + k]);
    }
    if (moves) set_scale(k, seen);
  }
}

void ConstantFeatures::transfer(StateTransfer& state) {
  for (const auto& [key, member] : {std::pair{"moving.count", &RunningSpread::count},
                                    {"moving.mean", &RunningSpread::mean},
                                    {"moving.squares", &RunningSpread::squares}}) {
    std::vector<double> values;
    values.reserve(since_move_.size());
    for (const RunningSpread& seen : since_move_) values.push_back(seen.*member);
    state.field(key, values);
    for (std::size_t k = 0; k < values.size(); ++k) since_move_[k].*member = values[k];
  }
}

}  // namespace greedy
