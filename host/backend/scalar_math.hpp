#pragma once

#include <cmath>

#include "backend/portable.hpp"

namespace greedy {

/// The math policy of "backend/formulas-inl.hpp" for one number at a time.
template <class T>
struct ScalarMath {
  using Scalar = T;
  using Value = T;

  GREEDY_SHARED static T splat(T value) { return value; }
  GREEDY_SHARED static T add(T a, T b) { return a + b; }
  GREEDY_SHARED static T subtract(T a, T b) { return a - b; }
  GREEDY_SHARED static T multiply(T a, T b) { return a * b; }
  GREEDY_SHARED static T multiply_add(T a, T b, T c) { return a * b + c; }
  GREEDY_SHARED static T multiply_subtract(T a, T b, T c) { return c - a * b; }
  GREEDY_SHARED static T exp2_negative(T u) { return std::exp2(-u); }
  GREEDY_SHARED static T root(T u) { return std::sqrt(u); }
  GREEDY_SHARED static T reciprocal_root(T u) { return 1 / std::sqrt(u); }
  GREEDY_SHARED static T minimum(T a, T b) { return std::fmin(a, b); }
};

}  // namespace greedy
