#include "table/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

namespace greedy {
namespace {

std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

std::optional<double> parse_number(std::string_view text, Decimal decimal) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  const double number = take_number(text, decimal);
  return text.empty() && !std::isnan(number) ? std::optional(number) : std::nullopt;
}

std::string number_text(double number) { return fmt::to_string(number + 0.0); }

bool could_be_thousands(std::string_view number) {
  if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
  const std::size_t mark = number.find_first_of(".,");
  return mark >= 1 && mark <= 3 && number.size() == mark + 4 && !number.starts_with('0') &&
         number.find_first_of("eE") == std::string_view::npos;
}

bool is_missing(std::string_view text) {
  constexpr std::array<std::string_view, 8> kMarkers{"", "?", "na", "n/a", "#n/a", "nan", "-nan", "null"};
  return text.size() <= 4 && std::ranges::contains(kMarkers, lower_case(text));
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string valid_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) return std::string(text);
  return nlohmann::json::parse(json_string(text));
}

std::string in_quotes(std::string_view text) { return json_string(text.substr(0, 60)); }

}  // namespace greedy
