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
  // An accurate model would lose more on one new row beyond the range than truncation could ever gain.
  if (open.scaled_square < kTinyError) return {open, false};
  const Errors truncated = truncating_.measure(rows_, values);
  return truncated.scaled_square < open.scaled_square ? Verdict{truncated, true} : Verdict{open, false};
}

double Judge::deviance(double scaled_square) const {
  return static_cast<double>(rows()) * std::log(scaled_square + 1e-30);
}

}  // namespace greedy
