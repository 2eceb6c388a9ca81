// The math policy of "backend/formulas-inl.hpp" on Highway vectors. Include it after that file.

template <class T>
struct SimdMath {
  /// At most 64 bytes, so that every target divides the packed groups of "cpu/simd.hpp".
  using Tag = hn::CappedTag<T, 64 / sizeof(T)>;
  using Scalar = T;
  using Value = hn::Vec<Tag>;
  static constexpr Index kLanes = hn::MaxLanes(Tag{});

  static HWY_INLINE Value splat(T value) { return hn::Set(Tag{}, value); }
  static HWY_INLINE Value load(const T* from) { return hn::LoadU(Tag{}, from); }
  static HWY_INLINE Value load(const std::uint16_t* from) {
    const auto narrow = hn::LoadU(hn::Rebind<std::uint16_t, Tag>{}, from);
    return hn::ConvertTo(Tag{}, hn::PromoteTo(hn::RebindToSigned<Tag>{}, narrow));
  }
  static HWY_INLINE void store(Value value, T* to) { hn::StoreU(value, Tag{}, to); }
  static HWY_INLINE T sum(Value value) { return hn::GetLane(hn::SumOfLanes(Tag{}, value)); }
  static HWY_INLINE Value add(Value a, Value b) { return hn::Add(a, b); }
  static HWY_INLINE Value subtract(Value a, Value b) { return hn::Sub(a, b); }
  static HWY_INLINE Value multiply(Value a, Value b) { return hn::Mul(a, b); }
  static HWY_INLINE Value multiply_add(Value a, Value b, Value c) { return hn::MulAdd(a, b, c); }
  static HWY_INLINE Value multiply_subtract(Value a, Value b, Value c) { return hn::NegMulAdd(a, b, c); }
  static HWY_INLINE Value root(Value u) { return hn::Sqrt(u); }
  static HWY_INLINE Value reciprocal_root(Value u) { return hn::Div(splat(1), hn::Sqrt(u)); }
  static HWY_INLINE Value minimum(Value a, Value b) { return hn::Min(a, b); }

  /// 2^-u = 2^n 2^-g, with n the integer nearest to -u and g = u + n. Accurate to two roundings.
  static HWY_INLINE Value exp2_negative(Value u) {
    constexpr int kMantissaBits = std::numeric_limits<T>::digits - 1;
    const hn::RebindToSigned<Tag> integers;
    const Value rounder = splat(kRounder<T>);
    const Value rounded = subtract(rounder, u);
    const Value g = add(u, subtract(rounded, rounder));
    const auto exponent = hn::ShiftLeft<kMantissaBits>(hn::BitCast(integers, rounded));
    const Value power =
        hn::BitCast(Tag{}, hn::Add(hn::BitCast(integers, exp2_negative_near_zero(g)), exponent));
    return hn::IfThenElseZero(hn::Lt(u, splat(kUnderflowExponent<T>)), power);
  }

 private:
  /// Near-minimax polynomials in -g for |g| <= 1/2, with relative errors of 9e-8 and 2e-17.
  static HWY_INLINE Value exp2_negative_near_zero(Value g) {
    if constexpr (std::is_same_v<T, float>) {
      return alternating_series<SimdMath>(g, 1.0, 0.69314698, 0.24022242, 0.055507337, 0.0096715129,
                                          0.0013264727);
    } else {
      return alternating_series<SimdMath>(
          g, 1.0, 0.6931471805599453, 0.24022650695910097, 0.0555041086648216, 0.009618129107606888,
          0.0013333558146416936, 0.0001540353044173605, 1.525273382983612e-05, 1.321544258792169e-06,
          1.0178062445845774e-07, 7.072585949269223e-09, 4.4549605981865186e-10);
    }
  }
};
