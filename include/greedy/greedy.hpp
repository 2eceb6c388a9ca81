// libgreedy_cuda: fast kernel regression with small models. This header brings in the whole API.
#pragma once

#include "greedy/context.hpp"
#include "greedy/error.hpp"
#include "greedy/fit.hpp"
#include "greedy/frequent_directions.hpp"
#include "greedy/kernel.hpp"
#include "greedy/model.hpp"
#include "greedy/online.hpp"
#include "greedy/operations.hpp"
#include "greedy/sparse.hpp"
#include "greedy/view.hpp"
