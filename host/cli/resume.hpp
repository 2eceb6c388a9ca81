// Options that are given beside --resume must agree with the checkpoint. These throw `SettingError` if not.
#pragma once

#include "greedy/online.hpp"
#include "table/encoder.hpp"
#include "table/recipe.hpp"

namespace greedy::cli {

void check_same_settings(const OnlineRegressor& resumed, const OnlineRegressor& asked);
void check_same_columns(const Encoder& encoder, const ColumnChoices& choices, const Table& table);

}  // namespace greedy::cli
