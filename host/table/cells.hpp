// The text of one cell.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace greedy {

/// The mark before a number's fraction.
enum class Decimal { point, comma };

inline const char* name(Decimal decimal) { return decimal == Decimal::point ? "point" : "comma"; }

/// Only a finite number counts.
std::optional<double> parse_number(std::string_view text, Decimal decimal = Decimal::point);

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
