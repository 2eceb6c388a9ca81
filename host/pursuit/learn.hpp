#pragma once

#include <chrono>

#include "pursuit/kernel_pursuit.hpp"

namespace greedy {

using Clock = std::chrono::steady_clock;

/// A whole fit on checked data in backend memory: chooses what the settings leave open, runs the loop and
/// builds the model. Times are counted from `start`.
FitResult learn(Backend& backend, const Problem& problem, const Settings& settings, Clock::time_point start);

}  // namespace greedy
