#include "table/fields.hpp"

#include <algorithm>

namespace greedy {

FieldSplitter::FieldSplitter(char separator, bool strict) : separator_(separator) {
  csv_init(&parser_, CSV_REPALL_NL | CSV_EMPTY_IS_NULL | (strict ? CSV_STRICT : 0));
  csv_set_delim(&parser_, separator);
}

bool FieldSplitter::split(std::string_view line) {
  if (!open_) count_ = 0;
  open_ = true;
  line_.assign(line).push_back('\n');
  if (separator_ == ' ') std::ranges::replace(line_, '\t', ' ');
  const auto on_row = [](int /*terminator*/, void* splitter) {
    static_cast<FieldSplitter*>(splitter)->open_ = false;
  };
  return csv_parse(&parser_, line_.data(), line_.size(), on_field, on_row, this) == line_.size();
}

void FieldSplitter::on_field(void* text, std::size_t length, void* splitter) {
  auto& self = *static_cast<FieldSplitter*>(splitter);
  if (text == nullptr && self.separator_ == ' ') return;
  std::string_view field(static_cast<const char*>(text), length);
  field.remove_prefix(std::min(field.find_first_not_of(' '), field.size()));
  if (self.count_ == self.fields_.size()) self.fields_.emplace_back();
  self.fields_[self.count_++] = field.substr(0, field.find_last_not_of(' ') + 1);
}

std::span<const std::string> trimmed(std::span<const std::string> fields) {
  while (!fields.empty() && fields.back().empty()) fields = fields.first(fields.size() - 1);
  return fields;
}

std::string csv_field(std::string_view text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

}  // namespace greedy
