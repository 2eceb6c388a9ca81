#pragma once

#include "training/settings.hpp"

namespace greedy {

/// Checks the caller's options and fills in the defaults. Throws `SettingError`.
Settings resolve(const FitOptions& options, Index rows);

}  // namespace greedy
