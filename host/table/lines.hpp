#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

namespace greedy {

/// Takes whole lines from the front of some text. LF, CR and CRLF each end one.
class LineCutter {
 public:
  /// Searching all of the text for a CR first makes each line quicker, unless only `a_few` are wanted.
  explicit LineCutter(std::string_view text, bool a_few = false)
      : rest_(text), may_have_returns_(a_few || text.contains('\r')) {}

  std::optional<std::string_view> next() {
    const std::size_t end =
        may_have_returns_ ? std::ranges::find_if(rest_, kIsEnd) - rest_.begin() : rest_.find('\n');
    if (end >= rest_.size()) return std::nullopt;
    const std::string_view line = rest_.substr(0, end);
    rest_.remove_prefix(end + (rest_.substr(end).starts_with("\r\n") ? 2 : 1));
    return line;
  }

  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  static constexpr auto kIsEnd = [](char c) { return c == '\n' || c == '\r'; };

  std::string_view rest_;
  bool may_have_returns_;
};

}  // namespace greedy
