// Every kernel's formula, written once for scalar, Highway and device code.
//
// Include this inside a namespace of the backend, after "backend/pairs.hpp". It has no include guard because
// Highway must compile it once per instruction set. `Math` supplies the number type and its operations:
//   Value, splat, add, subtract, multiply, multiply_add (a b + c), multiply_subtract (c - a b),
//   exp2_negative (2^-u).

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

/// 2^-u, where u = gamma log2(e) |x - z|^2.
template <class Math>
struct Gaussian {
  using Value = typename Math::Value;

  GREEDY_DEVICE Value operator()(Value u) const { return Math::exp2_negative(u); }
};

/// a[0] - t a[1] + t^2 a[2] - ...
template <class Math, class... Rest>
GREEDY_DEVICE typename Math::Value alternating_series(typename Math::Value t, double first, Rest... rest) {
  const auto coefficient = Math::splat(static_cast<typename Math::Scalar>(first));
  if constexpr (sizeof...(rest) == 0) {
    return coefficient;
  } else {
    return Math::multiply_subtract(t, alternating_series<Math>(t, rest...), coefficient);
  }
}

/// The mean of 2^-u, 2^(-u / 10) and 2^(-u / 100).
template <class Math>
struct Multiscale {
  using Value = typename Math::Value;
  using Scalar = typename Math::Scalar;

  GREEDY_DEVICE Value operator()(Value u) const {
    const Value middle = Math::exp2_negative(Math::multiply(u, Math::splat(static_cast<Scalar>(0.1))));
    const Value widest = Math::exp2_negative(Math::multiply(u, Math::splat(static_cast<Scalar>(0.01))));
    return Math::multiply(Math::add(Math::add(Math::exp2_negative(u), middle), widest),
                          Math::splat(Scalar{1} / 3));
  }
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
};

/// u^degree by repeated squaring, where u = offset + gamma <x, z>.
template <class Math>
struct Polynomial {
  using Value = typename Math::Value;
  int degree;

  GREEDY_DEVICE Value operator()(Value u) const {
    Value power = degree % 2 != 0 ? u : Math::splat(1);
    for (int rest = degree / 2; rest != 0; rest /= 2) {
      u = Math::multiply(u, u);
      if (rest % 2 != 0) power = Math::multiply(power, u);
    }
    return power;
  }
};

/// kernel(x, z) = value(step(... step(start(x_bias, z_bias), x[0], z[0]) ..., x[d-1], z[d-1])).
template <class Pair, class Profile>
struct Formula : Pair {
  Profile profile;

  [[nodiscard]] GREEDY_DEVICE typename Pair::Value value(typename Pair::Value sum) const {
    return profile(this->finish(sum));
  }
};

/// Calls `body` with the formula of `form`, so that inner loops are compiled for each.
template <class Math, class Body>
void with_formula(const KernelForm& form, Body body) {
  const auto radial = [&]<class Profile>(Profile profile) {
    if (form.pairing == Pairing::expansion) return body(Formula<Expansion<Math>, Profile>{{}, profile});
    body(Formula<Difference<Math>, Profile>{{static_cast<typename Math::Scalar>(form.rate)}, profile});
  };
  switch (form.family) {
    case KernelFamily::gaussian: return radial(Gaussian<Math>{});
    case KernelFamily::multiscale: return radial(Multiscale<Math>{});
    case KernelFamily::cosine: return body(Formula<InnerProduct<Math>, Cosine<Math>>{});
    case KernelFamily::polynomial:
      return body(Formula<InnerProduct<Math>, Polynomial<Math>>{{}, {form.degree}});
  }
}
