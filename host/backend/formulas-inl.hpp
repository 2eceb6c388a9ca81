// Every kernel's formula, written once for scalar, Highway and device code.
//
// Include this inside a namespace of the backend, after "backend/pairs.hpp". It has no include guard because
// Highway must compile it once per instruction set. `Math` supplies the number type and its operations:
//   Value, splat, add, subtract, multiply, multiply_add (a b + c), multiply_subtract (c - a b),
//   exp2_negative (2^-u), root, reciprocal_root, minimum.
// A profile maps the pair's argument u to the kernel's value, and its `slope` is the derivative in u.

template <class Math>
struct Difference {
  using Value = typename Math::Value;
  typename Math::Scalar rate;

  GREEDY_DEVICE static Value start(Value /*x_bias*/, Value /*z_bias*/) { return Math::splat(0); }
  GREEDY_DEVICE static Value step(Value sum, Value x, Value z) {
    const Value gap = Math::subtract(x, z);
    return Math::multiply_add(gap, gap, sum);
  }
  [[nodiscard]] GREEDY_DEVICE Value finish(Value sum) const { return Math::multiply(sum, Math::splat(rate)); }
};

template <class Math>
struct InnerProduct {
  using Value = typename Math::Value;

  GREEDY_DEVICE static Value start(Value x_bias, Value z_bias) { return Math::add(x_bias, z_bias); }
  GREEDY_DEVICE static Value step(Value sum, Value x, Value z) { return Math::multiply_add(x, z, sum); }
  GREEDY_DEVICE static Value finish(Value sum) { return sum; }
};

template <class Math>
struct Expansion : InnerProduct<Math> {
  using Value = typename Math::Value;

  GREEDY_DEVICE static Value step(Value sum, Value x, Value z) { return Math::multiply_subtract(x, z, sum); }
};

template <class Math>
GREEDY_DEVICE typename Math::Value constant(double value) {
  return Math::splat(static_cast<typename Math::Scalar>(value));
}

template <class Math>
GREEDY_DEVICE typename Math::Value times(double factor, typename Math::Value value) {
  return Math::multiply(constant<Math>(factor), value);
}

/// a[0] - t a[1] + t^2 a[2] - ...
template <class Math, class... Rest>
GREEDY_DEVICE typename Math::Value alternating_series(typename Math::Value t, double first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return constant<Math>(first);
  } else {
    return Math::multiply_subtract(t, alternating_series<Math>(t, rest...), constant<Math>(first));
  }
}

/// product * base^exponent, by repeated squaring.
template <class Math>
GREEDY_DEVICE typename Math::Value times_power(typename Math::Value product, typename Math::Value base,
                                               int exponent) {
  if (exponent % 2 != 0) product = Math::multiply(product, base);
  for (int rest = exponent / 2; rest != 0; rest /= 2) {
    base = Math::multiply(base, base);
    if (rest % 2 != 0) product = Math::multiply(product, base);
  }
  return product;
}

/// 2^-u, where u = gamma log2(e) |x - z|^2.
template <class Math>
struct Gaussian {
  using Value = typename Math::Value;

  GREEDY_DEVICE Value operator()(Value u) const { return Math::exp2_negative(u); }
  GREEDY_DEVICE static Value slope(Value u) { return times<Math>(-kLn2, Math::exp2_negative(u)); }
};

/// The mean of 2^-u, 2^(-u / 10) and 2^(-u / 100).
template <class Math>
struct Multiscale {
  using Value = typename Math::Value;

  GREEDY_DEVICE Value operator()(Value u) const { return times<Math>(1.0 / 3, weighted_sum(u, 1, 1)); }
  GREEDY_DEVICE static Value slope(Value u) { return times<Math>(-kLn2 / 3, weighted_sum(u, 0.1, 0.01)); }

  GREEDY_DEVICE static Value weighted_sum(Value u, double middle_weight, double widest_weight) {
    const Value middle = Math::exp2_negative(times<Math>(0.1, u));
    const Value widest = Math::exp2_negative(times<Math>(0.01, u));
    const Value two = Math::multiply_add(constant<Math>(middle_weight), middle, Math::exp2_negative(u));
    return Math::multiply_add(constant<Math>(widest_weight), widest, two);
  }
};

/// sqrt(u), capped far past where 2^-sqrt(u) vanishes, since infinity times that zero would be NaN.
template <class Math>
GREEDY_DEVICE typename Math::Value capped_root(typename Math::Value u) {
  return Math::root(Math::minimum(u, constant<Math>(1e8)));
}

/// Matern 1/2: 2^-t, where t = sqrt(u) = r log2(e).
template <class Math>
struct Exponential {
  using Value = typename Math::Value;

  GREEDY_DEVICE Value operator()(Value u) const { return Math::exp2_negative(Math::root(u)); }

  /// The kernel has a cusp at t = 0. There 1 / t = t / u is smoothed to zero, the mean slope of all sides.
  GREEDY_DEVICE static Value slope(Value u) {
    const Value t = capped_root<Math>(u);
    const Value inverse = Math::reciprocal_root(Math::add(u, constant<Math>(1e-22)));
    return Math::multiply(Math::multiply(Math::multiply(t, inverse), inverse),
                          times<Math>(-kLn2 / 2, Math::exp2_negative(t)));
  }
};

/// Matern 3/2 and 5/2: (1 + t ln(2) + quadratic t^2) 2^-t, where t = sqrt(u) = sqrt(2 nu) r log2(e).
template <class Math>
struct Matern {
  using Value = typename Math::Value;
  typename Math::Scalar quadratic;

  GREEDY_DEVICE Value operator()(Value u) const {
    const Value t = capped_root<Math>(u);
    const Value linear = Math::multiply_add(Math::splat(quadratic), t, constant<Math>(kLn2));
    return Math::multiply(Math::multiply_add(linear, t, Math::splat(1)), Math::exp2_negative(t));
  }

  [[nodiscard]] GREEDY_DEVICE Value slope(Value u) const {
    const Value t = capped_root<Math>(u);
    return Math::multiply(alternating_series<Math>(t, quadratic - kLn2 * kLn2 / 2, quadratic * kLn2 / 2),
                          Math::exp2_negative(t));
  }
};

/// 1 / sqrt(1 + u), where u = r^2.
template <class Math>
struct InverseMultiquadric {
  using Value = typename Math::Value;

  GREEDY_DEVICE Value operator()(Value u) const {
    return Math::reciprocal_root(Math::add(u, Math::splat(1)));
  }
  [[nodiscard]] GREEDY_DEVICE Value slope(Value u) const {
    return times_power<Math>(constant<Math>(-0.5), (*this)(u), 3);
  }
};

/// (1 - r)^degree (1 + degree r), where r = sqrt(u), up to 1.
template <class Math>
struct Wendland {
  using Value = typename Math::Value;
  int degree;
  typename Math::Scalar factor = static_cast<typename Math::Scalar>(degree);

  GREEDY_DEVICE Value operator()(Value u) const {
    const Value r = distance(u);
    return times_power<Math>(Math::multiply_add(Math::splat(factor), r, Math::splat(1)),
                             Math::subtract(Math::splat(1), r), degree);
  }

  [[nodiscard]] GREEDY_DEVICE Value slope(Value u) const {
    return times_power<Math>(constant<Math>(-0.5 * degree * (degree + 1.0)),
                             Math::subtract(Math::splat(1), distance(u)), degree - 1);
  }

  GREEDY_DEVICE static Value distance(Value u) { return Math::root(Math::minimum(u, Math::splat(1))); }
};

/// cos(2 pi u), where u = (offset + gamma <x, z>) / (2 pi). In turns, the argument is reduced exactly.
template <class Math>
struct Cosine {
  using Value = typename Math::Value;

  GREEDY_DEVICE Value operator()(Value u) const {
    const Value rounder = Math::splat(kRounder<typename Math::Scalar>);
    const Value turns = Math::subtract(u, Math::subtract(Math::add(u, rounder), rounder));
    const Value half_turns = Math::add(turns, turns);
    // A near-minimax polynomial on [-1, 1], with an error of 3e-17.
    return alternating_series<Math>(Math::multiply(half_turns, half_turns), 1.0, 4.934802200544671,
                                    4.058712126416446, 1.3352627688495589, 0.2353306303186035,
                                    0.025806891201690454, 0.0019295737602640656, 0.0001046370754837436,
                                    4.301827550606961e-06, 1.3785549672797515e-07, 3.2040369557300318e-09);
  }

  [[nodiscard]] GREEDY_DEVICE Value slope(Value u) const {
    return times<Math>(2 * std::numbers::pi, (*this)(Math::add(u, constant<Math>(0.25))));
  }
};

/// u^degree, where u = offset + gamma <x, z>.
template <class Math>
struct Polynomial {
  using Value = typename Math::Value;
  int degree;

  GREEDY_DEVICE Value operator()(Value u) const { return times_power<Math>(Math::splat(1), u, degree); }
  [[nodiscard]] GREEDY_DEVICE Value slope(Value u) const {
    return times_power<Math>(constant<Math>(degree), u, degree - 1);
  }
};

/// kernel(x, z) = value(step(... step(start(x_bias, z_bias), x[0], z[0]) ..., x[d-1], z[d-1])).
template <class Pair, class Profile>
struct Formula : Pair {
  using Value = typename Pair::Value;
  Profile profile;

  [[nodiscard]] GREEDY_DEVICE Value value(Value sum) const { return profile(this->finish(sum)); }
  [[nodiscard]] GREEDY_DEVICE Value slope(Value sum) const { return profile.slope(this->finish(sum)); }
};

/// The formula whose values are the slopes of another.
template <class Base>
struct SlopeOf : Base {
  [[nodiscard]] GREEDY_DEVICE typename Base::Value value(typename Base::Value sum) const {
    return this->slope(sum);
  }
};

/// Calls `body` with the formula of `form`, so that inner loops are compiled for each.
template <class Math, class Body>
void with_formula(const KernelForm& form, Body body) {
  using Scalar = typename Math::Scalar;
  const auto radial = [&]<class Profile>(Profile profile) {
    body(Formula<Difference<Math>, Profile>{{static_cast<Scalar>(form.rate)}, profile});
  };
  const auto expandable = [&]<class Profile>(Profile profile) {
    if (form.pairing != Pairing::expansion) return radial(profile);
    body(Formula<Expansion<Math>, Profile>{{}, profile});
  };
  switch (form.family) {
    case KernelFamily::gaussian: return expandable(Gaussian<Math>{});
    case KernelFamily::multiscale: return expandable(Multiscale<Math>{});
    case KernelFamily::matern12: return radial(Exponential<Math>{});
    case KernelFamily::matern32: return radial(Matern<Math>{0});
    case KernelFamily::matern52: return radial(Matern<Math>{static_cast<Scalar>(kLn2 * kLn2 / 3)});
    case KernelFamily::inverse_multiquadric: return radial(InverseMultiquadric<Math>{});
    case KernelFamily::wendland: return radial(Wendland<Math>{form.degree});
    case KernelFamily::cosine: return body(Formula<InnerProduct<Math>, Cosine<Math>>{});
    case KernelFamily::polynomial:
      return body(Formula<InnerProduct<Math>, Polynomial<Math>>{{}, {form.degree}});
  }
}

template <class Math, class Body>
void with_slope_formula(const KernelForm& form, Body body) {
  with_formula<Math>(form, [&]<class Base>(Base formula) { body(SlopeOf<Base>{formula}); });
}
