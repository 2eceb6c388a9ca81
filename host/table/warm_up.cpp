#include "table/warm_up.hpp"

#include <algorithm>
#include <cmath>

#include "table/suspects.hpp"
#include "table/table_parser.hpp"

namespace greedy {

bool SchemaWarmUp::is_complete() const { return first_.rows() >= kWarmUpRows; }

Table SchemaWarmUp::admit(const Table& rows) {
  if (first_.rows() == 0) first_ = rows.header();
  first_.append(rows, 0, rows.rows());
  const bool is_plain = choices_.categorical.empty() &&
                        std::ranges::none_of(first_.values, [](double value) { return std::isnan(value); });
  return is_plain || is_complete() ? flush() : Table{};
}

Table SchemaWarmUp::flush() {
  if (passed_ == first_.rows()) return {};
  const Table warm_up = first_.slice(0, std::min(first_.rows(), kWarmUpRows));
  if (passed_ == 0) {
    report_possible_header(warm_up, notify_);
    schema_ = choose_targets(warm_up, choices_);
    choose_classes(warm_up, /*classifies=*/false, schema_);
    choose_features(warm_up, choices_, schema_, notify_);
  } else {
    choose_fills(warm_up, schema_);
  }
  const Index first = std::exchange(passed_, first_.rows());
  return first_.slice(first, passed_ - first);
}

}  // namespace greedy
