#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>

#include "greedy/error.hpp"
#include "io/table.hpp"

namespace greedy {
namespace {

std::optional<double> parse_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (end != text.data() + text.size() || error == std::errc::invalid_argument) return std::nullopt;
  // from_chars refuses both overflow and underflow, which strtod turns into infinity and zero.
  return error == std::errc{} ? value : std::strtod(std::string(text).c_str(), nullptr);
}

/// Valid UTF-8 in quotes, with control characters escaped.
std::string json_string(std::string_view text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// libcsv's strict parser, fed a line at a time so that errors know their line.
class RowReader {
 public:
  RowReader() { csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI); }
  RowReader(const RowReader&) = delete;
  RowReader& operator=(const RowReader&) = delete;
  ~RowReader() { csv_free(&parser_); }

  /// Calls visit(line number, fields) for each row that is not blank.
  template <class Visit>
  void read(std::string_view text, Visit visit) {
    Index line = 0;
    const auto deliver = [&] {
      if (row_ended_) visit(line, std::span<const std::string>(fields_.data(), std::exchange(count_, 0)));
      row_ended_ = false;
    };
    while (!text.empty()) {
      ++line;
      const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
      const std::size_t length = end - text.begin();
      const std::string_view chunk =
          text.substr(0, length + (text.substr(length).starts_with("\r\n") ? 2 : 1));
      if (csv_parse(&parser_, chunk.data(), chunk.size(), on_field, on_row, this) != chunk.size()) {
        throw FileError(
            fmt::format("line {}: a quote is out of place; fields must be separated by commas", line));
      }
      deliver();
      text.remove_prefix(chunk.size());
    }
    if (csv_fini(&parser_, on_field, on_row, this) != 0) throw FileError("a quote is never closed");
    deliver();
  }

 private:
  static void on_field(void* text, std::size_t length, void* reader) {
    auto& self = *static_cast<RowReader*>(reader);
    if (self.count_ == self.fields_.size()) self.fields_.emplace_back();
    self.fields_[self.count_++].assign(std::string_view(static_cast<const char*>(text), length));
  }

  static void on_row(int /*terminator*/, void* reader) { static_cast<RowReader*>(reader)->row_ended_ = true; }

  csv_parser parser_{};
  std::vector<std::string> fields_;
  std::size_t count_ = 0;
  bool row_ended_ = false;
};

/// A first row that mixes words and numbers is read as data, where its words are errors. Taking it for a
/// header could silently drop a damaged row.
bool is_header(std::span<const std::string> fields) {
  return std::ranges::none_of(fields,
                              [](const std::string& field) { return parse_number(field).has_value(); });
}

[[noreturn]] void refuse_field(const Table& table, Index line, std::size_t column, std::string_view field) {
  const std::string name = table.names.empty() ? "" : fmt::format(" ({})", table.names[column]);
  const std::string problem =
      field.empty() ? "the value is missing" : json_string(field.substr(0, 40)) + " is not a finite number";
  const char* hint = "";
  if (field.find_first_of(";\t ") != std::string_view::npos) hint = "; fields must be separated by commas";
  if (table.names.empty() && std::ssize(table.values) < table.columns)
    hint = "; a header cannot have numbers as names";
  throw FileError(fmt::format("line {}, column {}{}: {}{}", line, column + 1, name, problem, hint));
}

}  // namespace

Table parse_csv(std::string_view text) {
  if (constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF"; text.starts_with(kByteOrderMark)) {
    text.remove_prefix(kByteOrderMark.size());
  }
  if (text.find('\0') != std::string_view::npos) throw FileError("it is neither UTF-8 text nor a .npy array");

  Table table;
  RowReader().read(text, [&](Index line, std::span<const std::string> fields) {
    if (table.columns == 0) {
      table.columns = std::ssize(fields);
      if (is_header(fields)) {
        for (const std::string& field : fields)
          table.names.push_back(nlohmann::json::parse(json_string(field)));
        return;
      }
    }
    if (std::ssize(fields) != table.columns) {
      throw FileError(fmt::format("line {} has {} comma-separated fields, but the first row has {}", line,
                                  fields.size(), table.columns));
    }
    for (std::size_t column = 0; column < fields.size(); ++column) {
      const std::optional<double> value = parse_number(fields[column]);
      if (!value || !std::isfinite(*value)) refuse_field(table, line, column, fields[column]);
      table.values.push_back(*value);
    }
  });
  return table;
}

std::string csv_field(std::string_view text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

}  // namespace greedy
