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
    case KernelFamily::polynomial:
      return body(Formula<InnerProduct<Math>, Polynomial<Math>>{{}, {form.degree}});
  }
}
