// Most cells are short decimals. Their lengths are as good as random, so a loop over digits mispredicts its
// end, which takes longer than the conversion. This reads each run of digits as one word, without a branch.
#pragma once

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

  /// For a length of 1 or more. Neighbors merge into pairs, fours and all eight.
  [[nodiscard]] std::int64_t value() const {
    std::uint64_t merged = digits_ << 8 * (kBytes - length_);
    merged = (merged * (10 << 8 | 1) >> 8) & 0x00FF'00FF'00FF'00FF;
    merged = (merged * (100 << 16 | 1) >> 16) & 0x0000'FFFF'0000'FFFF;
    return static_cast<std::int64_t>(merged * (std::uint64_t{10'000} << 32 | 1) >> 32);
  }

 private:
  static constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;

  std::uint64_t digits_;
  int length_;
};

/// Removes a number such as -12.345, with up to 7 digits on each side of the mark, from the front of `text`;
/// or returns NaN. `DigitRun::kBytes` zeros must follow the text. An exponent stays, so the caller must check
/// what comes next.
inline double take_short_number(std::string_view& text, char mark) {
  static constexpr std::array<std::int64_t, DigitRun::kBytes> kPowers{1,      10,      100,       1000,
                                                                      10'000, 100'000, 1'000'000, 10'000'000};
  const char* next = text.data();
  const int minus = *next == '-' ? 1 : 0;
  const DigitRun whole(next += minus);
  if (whole.length() % DigitRun::kBytes == 0) return NAN;
  next += whole.length();
  double size = 0;
  if (*next == mark) {
    const DigitRun fraction(++next);
    if (fraction.length() % DigitRun::kBytes == 0) return NAN;
    next += fraction.length();
    // Both sides are exact, so the quotient is correctly rounded (Clinger, 1990).
    const std::int64_t power = kPowers[fraction.length()];
    size = static_cast<double>(whole.value() * power + fraction.value()) / static_cast<double>(power);
  } else {
    size = static_cast<double>(whole.value());
  }
  text.remove_prefix(next - text.data());
  return size * (1 - 2 * minus);
}

}  // namespace greedy
