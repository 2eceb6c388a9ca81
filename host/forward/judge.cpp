#include "forward/judge.hpp"

#include <cmath>

#include "backend/transfer.hpp"

namespace greedy {

Judge::Judge(Backend& backend, const Sample& rows, const TargetScale& scale, const Bounds& bounds)
    : backend_(backend),
      rows_(rows),
      open_(backend, scale, Bounds::none(rows.outputs())),
      truncating_(backend, scale, bounds),
      error_of_mean_(open_.measure(rows, zeros(backend, rows.rows(), rows.outputs())).scaled_square) {}

Judge::Verdict Judge::operator()(const Expansion& expansion) const {
  const Buffer<double> values = predict(backend_, expansion, rows_);
  const Errors open = open_.measure(rows_, values);
  Verdict verdict{open, false, errors_by_output(values)};
  // An accurate model would lose more on one new row beyond the range than truncation could ever gain.
  if (open.scaled_square < kTinyError) return verdict;
  const Errors truncated = truncating_.measure(rows_, values);
  return truncated.scaled_square < open.scaled_square ? Verdict{truncated, true, verdict.by_output} : verdict;
}

std::vector<double> Judge::errors_by_output(Matrix<const double> values) const {
  if (rows_.outputs() == 1) return {};
  const Buffer<double> residual(backend_, rows(), rows_.outputs());
  backend_.for_each(rows(), rows_.outputs(), maps::ScaleAndAdd{-1, values, rows_.y, residual});
  weigh_rows(backend_, rows_.root_weights, residual);
  const double weight = total_weight(backend_, rows_);
  std::vector<double> errors(rows_.outputs());
  for (Index k = 0; k < rows_.outputs(); ++k) {
    errors[k] = squared_norm(backend_, residual.column(k)) / weight;
  }
  return errors;
}

double Judge::deviance(double scaled_square) const {
  return static_cast<double>(rows() * rows_.outputs()) * std::log(scaled_square + 1e-30);
}

}  // namespace greedy
