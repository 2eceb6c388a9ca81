// The text of one cell.
#pragma once

#include <fast_float/fast_float.h>

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

namespace greedy {

/// The mark before a number's fraction.
enum class Decimal { point, comma };

inline const char* name(Decimal decimal) { return decimal == Decimal::point ? "point" : "comma"; }

/// Removes a finite number from the front of `text`, or returns NaN.
[[gnu::always_inline, gnu::flatten]] inline double take_number(std::string_view& text, Decimal decimal) {
  const fast_float::parse_options options(fast_float::chars_format::general,
                                          decimal == Decimal::point ? '.' : ',');
  // Signs are as good as random, so they are taken here, without a branch.
  const int minus = text.starts_with('-') ? 1 : 0;
  double size = NAN;  // Overflow makes it infinite, and underflow zero.
  const char* stop =
      fast_float::from_chars_advanced(text.data() + minus, text.data() + text.size(), size, options).ptr;
  if (!std::isfinite(size) || std::signbit(size)) return NAN;
  text.remove_prefix(stop - text.data());
  return size * (1 - 2 * minus);
}

/// All of the text must be one finite number.
std::optional<double> parse_number(std::string_view text, Decimal decimal = Decimal::point);

/// The shortest that reads back exactly, and without the sign of a zero.
std::string number_text(double number);

/// Whether the mark in a number could also separate thousands, as in 1,250.
bool could_be_thousands(std::string_view number);

/// Empty, or NA, N/A, #N/A, NaN, null or ?, in any letter case.
bool is_missing(std::string_view text);

std::string lower_case(std::string_view text);

/// With U+FFFD in the place of whatever is not UTF-8.
std::string valid_utf8(std::string_view text);

/// For a message: in quotes, cut short, and with control characters escaped.
std::string in_quotes(std::string_view text);

}  // namespace greedy
