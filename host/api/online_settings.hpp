#pragma once

#include "online/settings.hpp"

namespace greedy {

/// Checks the caller's options and fills in the defaults. Throws `SettingError`.
OnlineSettings resolve(const OnlineOptions& options, Index features);

/// Settings that are restored are checked like a caller's.
void transfer(OnlineSettings& settings, StateTransfer state);

/// The magnitude up to which a feature is safe from overflow and ruinous cancellation.
double largest_feature(const OnlineSettings& settings);

}  // namespace greedy
