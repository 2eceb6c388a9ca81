#include "cli/resume.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "greedy/error.hpp"

namespace greedy::cli {
namespace {

OnlineState settings_of(const OnlineRegressor& learner) {
  OnlineState state = learner.state();
  std::erase_if(state, [](const auto& entry) { return !entry.first.starts_with("settings."); });
  return state;
}

}  // namespace

void check_same_settings(const OnlineRegressor& resumed, const OnlineRegressor& asked) {
  OnlineState saved = settings_of(resumed);
  OnlineState given = settings_of(asked);
  if (given == saved) return;
  std::erase_if(given, [&](const auto& entry) { return saved[entry.first] == entry.second; });
  throw SettingError(fmt::format("the settings differ from the checkpoint's{}; leave them out with --resume",
                                 given.empty() ? "" : " (" + given.begin()->first + ")"));
}

void check_same_columns(const Encoder& encoder, const ColumnChoices& choices, const Table& table) {
  const Columns columns = encoder.match(table);
  const std::vector<ColumnEncoding>& encodings = encoder.schema().encodings;
  const auto feature_of = [&](const std::string& column) -> std::size_t {
    return std::ranges::find(columns.features, locate_column(table, column)) - columns.features.begin();
  };
  const auto is_left_out = [&](const std::string& column) {
    return feature_of(column) == columns.features.size();
  };
  const auto has_levels = [&](const std::string& column) {
    return feature_of(column) < encodings.size() && !encodings[feature_of(column)].levels.empty();
  };
  const auto require = [](bool is_same, const std::string& flag) {
    if (!is_same) throw SettingError(flag + " differs from the checkpoint's");
  };
  require(choices.targets.empty() || choose_targets(table, choices).target_positions == columns.targets,
          "--target");
  require(std::ranges::all_of(choices.ignored, is_left_out), "--ignore");
  require(std::ranges::all_of(choices.categorical, has_levels), "--categorical");
}

}  // namespace greedy::cli
