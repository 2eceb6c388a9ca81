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
  }

  /// A byte over 9 has its top bit set, or gets it. A carry only spoils later bytes.
  [[nodiscard]] int length() const {
    return std::countr_zero((digits_ | (digits_ + kEach * (0x80 - 10))) & kEach * 0x80) / 8;
  }

  /// Takes the bytes from `position` on, which is under 8, from the other.
  void splice(int position, DigitRun other) {
    const std::uint64_t later = ~std::uint64_t{0} << 8 * position;
    digits_ = (digits_ & ~later) | (other.digits_ & later);
  }

  /// Neighbors merge into pairs, fours and all eight.
  [[nodiscard]] std::uint64_t value() const {
    const int half_gap = 4 * (kBytes - length());
    std::uint64_t merged = digits_ << half_gap << half_gap;
    merged = (merged * (10 << 8 | 1) >> 8) & 0x00FF'00FF'00FF'00FF;
    merged = (merged * (100 << 16 | 1) >> 16) & 0x0000'FFFF'0000'FFFF;
    return merged * (std::uint64_t{10'000} << 32 | 1) >> 32;
  }

 private:
  static constexpr std::uint64_t kEach = 0x0101'0101'0101'0101;

  std::uint64_t digits_;
};

/// Removes a number such as -12.345, with up to 7 digits before the mark and 19 in all, from the front of
/// `text`; or returns NaN. `DigitRun::kBytes` NUL bytes must follow the text. An exponent stays, so the
/// caller must check what comes next.
[[gnu::always_inline]] inline double take_plain_number(std::string_view& text, char mark) {
  static constexpr auto kPowers = [] {
    std::array<std::int64_t, 16> powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();
  const char* first = text.data();
  const std::uint64_t minus = *first == '-' ? 1 : 0;
  DigitRun run(first += minus);
  const int whole = run.length();
  if (whole == DigitRun::kBytes) return NAN;
  if (first[whole] == mark) run.splice(whole, DigitRun(++first));  // Closes the gap of the mark.
  std::uint64_t digits = run.value();
  int count = run.length();
  for (int more = count; more == DigitRun::kBytes; count += more) {
    run = DigitRun(first + count);
    more = run.length();
    digits = digits * kPowers[more] + run.value();
  }
  if (count == 0 || count > 19) return NAN;

  const int places = count - whole;
  double size = 0;
  if (count < std::ssize(kPowers)) {  // Both sides are exact, so the quotient is correctly rounded.
    size = static_cast<double>(static_cast<std::int64_t>(digits)) / static_cast<double>(kPowers[places]);
  } else {  // Eisel and Lemire's rounding, which is the second half of fast_float's parser.
    fast_float::to_float(false, fast_float::compute_float<fast_float::binary_format<double>>(-places, digits),
                         size);
  }
  text = {first + count, text.end()};
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(size) | minus << 63);
}

}  // namespace greedy
