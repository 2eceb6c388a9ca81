#pragma once

#include <vector>

#include "greedy/fit.hpp"
#include "training/expansion.hpp"

namespace greedy {

/// An expansion, and how its coefficients are found.
struct Candidate : Expansion {
  double ridge = 0;  ///< For weights with a mean of 1.
  /// Work in the Newton basis. It costs twice as much, and resolves errors down to rounding where plain
  /// normal equations stall near its square root.
  bool precise = false;
  std::vector<Iteration> history{};     ///< The steps that led to these centers.
  std::vector<double> output_ridges{};  ///< If any, the coefficients of each output use these instead.

  [[nodiscard]] Candidate without_centers() const { return {{kernel}, ridge, precise}; }
};

/// Where the search for a ridge starts.
inline constexpr double kFirstRidge = 1e-2;

/// Below this ridge, the jitter of plain normal equations would outweigh it.
inline constexpr double kLeastPlainRidge = 1e-6;

}  // namespace greedy
