#pragma once

#include <functional>

#include "training/monitor.hpp"
#include "training/settings.hpp"

namespace greedy {

using FitOnce = std::function<FitResult(View y, Settings settings)>;

/// The Huber loss, as rounds of `fit_once`. The paper's methods take it as it is, and need the rounds only
/// for its threshold. Forward selection fits tamed targets, at first with few centers.
FitResult fit_huber(Context& context, View x, View y, const Settings& settings, const Monitor& monitor,
                    const FitOnce& fit_once);

}  // namespace greedy
