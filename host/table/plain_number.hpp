// Most cells are plain decimals. Their lengths are as good as random, so a loop over digits mispredicts its
// end, which takes longer than the conversion. This reads eight digits as one word, without a branch.
#pragma once

#include <fast_float/fast_float.h>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace greedy {

/// The digits at the front of eight bytes.
class DigitRun {
 public:
  static constexpr int kBytes = 8;

  explicit DigitRun(const char* text) {
    static_assert(std::endian::native == std::endian::little);
    std::memcpy(&digits_, text, kBytes);
    digits_ ^= kEach * '0';
    // A byte over 9 has its top bit set, or gets it. A carry only spoils later bytes.
    length_ = std::countr_zero((digits_ | (digits_ + kEach * (0x80 - 10))) & kEach * 0x80) / 8;
  }

  [[nodiscard]] int length() const { return length_; }

  /// Neighbors merge into pairs, fours and all eight.
  [[nodiscard]] std::uint64_t value() const {
    const int half_gap = 4 * (kBytes - length_);
    std::uint64_t merged = digits_ << half_gap << half_gap;
    merged = (merged * (10 << 8 | 1) >> 8) & 0x00FF'00FF'00FF'00FF;
    merged = (merged * (100 << 16 | 1) >> 16) & 0x0000'FFFF'0000'FFFF;
    return merged * (std::uint64_t{10'000} << 32 | 1) >> 32;
  }

 private:
  static constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;

  std::uint64_t digits_;
  int length_;
};

/// Removes a number such as -12.345, of up to 19 digits, from the front of `text`; or returns NaN.
/// `DigitRun::kBytes` NUL bytes must follow the text. An exponent stays, so the caller must check what comes
/// next.
[[gnu::always_inline]] inline double take_plain_number(std::string_view& text, char mark) {
  static constexpr auto kPowers = [] {
    std::array<std::int64_t, 16> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();
  const int minus = text.starts_with('-') ? 1 : 0;
  const char* next = text.data() + minus;
  std::uint64_t digits = 0;
  const auto take_digits = [&] {
    const char* const first = next;
    for (int length = DigitRun::kBytes; length == DigitRun::kBytes; next += length) {
      const DigitRun run(next);
      length = run.length();
      digits = digits * kPowers[length] + run.value();
    }
    return next - first;
  };
  const std::ptrdiff_t whole = take_digits();
  const std::ptrdiff_t places = *next == mark ? (++next, take_digits()) : 0;
  if (whole + places == 0 || whole + places > 19) return NAN;

  double size = 0;
  if (whole + places < std::ssize(kPowers)) {  // Both sides are exact, so the quotient is correctly rounded.
    size = static_cast<double>(static_cast<std::int64_t>(digits)) / static_cast<double>(kPowers[places]);
  } else {  // Eisel and Lemire's rounding, which is the second half of fast_float's parser.
    fast_float::to_float(false, fast_float::compute_float<fast_float::binary_format<double>>(-places, digits),
                         size);
  }
  text.remove_prefix(next - text.data());
  return size * (1 - 2 * minus);
}

}  // namespace greedy
