#pragma once

#include "training/task.hpp"

namespace greedy {

/// A whole fit by one of the paper's methods, on at most `most_rows` of the rows: chooses what the settings
/// leave open, runs the loop and builds the model.
FitResult learn_by_pursuit(const Task& task, Index most_rows);

}  // namespace greedy
