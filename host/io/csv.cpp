#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <utility>

#include "greedy/error.hpp"
#include "io/table_parser.hpp"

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

/// A first row that mixes words and numbers is read as data, where its words are errors. Taking it for a
/// header could silently drop a damaged row.
bool is_header(std::span<const std::string> fields) {
  return std::ranges::none_of(fields,
                              [](const std::string& field) { return parse_number(field).has_value(); });
}

/// libcsv's strict parser, fed at most a line at a time so that errors know their line.
class CsvParser final : public TableParser {
 public:
  CsvParser() { csv_init(&parser_, CSV_STRICT | CSV_STRICT_FINI); }
  ~CsvParser() override { csv_free(&parser_); }

  void feed(std::string_view text) override {
    if (constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
        last_ == '\0' && text.starts_with(kByteOrderMark)) {
      text.remove_prefix(kByteOrderMark.size());
    }
    while (!text.empty()) {
      const auto* end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
      const std::string_view piece = text.substr(0, end - text.begin() + 1);
      if (piece.find('\0') != std::string_view::npos) {
        throw FileError("it is neither UTF-8 text nor a .npy array");
      }
      if (last_ == '\n' || (last_ == '\r' && piece.front() != '\n')) ++line_;
      if (csv_parse(&parser_, piece.data(), piece.size(), on_field, on_row, this) != piece.size()) {
        throw FileError(
            fmt::format("line {}: a quote is out of place; fields must be separated by commas", line_));
      }
      take_ended_row();
      last_ = piece.back();
      text.remove_prefix(piece.size());
    }
  }

  void finish() override {
    if (csv_fini(&parser_, on_field, on_row, this) != 0) throw FileError("a quote is never closed");
    take_ended_row();
  }

 private:
  static void on_field(void* text, std::size_t length, void* parser) {
    auto& self = *static_cast<CsvParser*>(parser);
    if (self.count_ == self.fields_.size()) self.fields_.emplace_back();
    self.fields_[self.count_++].assign(std::string_view(static_cast<const char*>(text), length));
  }

  static void on_row(int /*terminator*/, void* parser) { static_cast<CsvParser*>(parser)->row_ended_ = true; }

  /// Outside libcsv's callbacks, which must not throw.
  void take_ended_row() {
    if (!std::exchange(row_ended_, false)) return;
    const std::span<const std::string> fields(fields_.data(), std::exchange(count_, 0));
    const bool first = table.columns == 0;
    if (first) table.columns = std::ssize(fields);
    if (first && is_header(fields)) {
      for (const std::string& field : fields) {
        table.names.push_back(nlohmann::json::parse(json_string(field)));
      }
      return;
    }
    if (std::ssize(fields) != table.columns) {
      throw FileError(fmt::format("line {} has {} comma-separated fields, but the first row has {}", line_,
                                  fields.size(), table.columns));
    }
    row_.clear();
    for (const std::string& field : fields) {
      const std::optional<double> value = parse_number(field);
      if (!value || !std::isfinite(*value)) refuse(field, row_.size(), first);
      row_.push_back(*value);
    }
    table.values.insert(table.values.end(), row_.begin(), row_.end());
  }

  [[noreturn]] void refuse(std::string_view field, std::size_t column, bool in_first_row) const {
    const std::string name = table.names.empty() ? "" : fmt::format(" ({})", table.names[column]);
    const std::string problem =
        field.empty() ? "the value is missing" : json_string(field.substr(0, 40)) + " is not a finite number";
    const char* hint = "";
    if (field.find_first_of(";\t ") != std::string_view::npos) hint = "; fields must be separated by commas";
    if (in_first_row) hint = "; a header cannot have numbers as names";
    throw FileError(fmt::format("line {}, column {}{}: {}{}", line_, column + 1, name, problem, hint));
  }

  csv_parser parser_{};
  std::vector<std::string> fields_;
  std::size_t count_ = 0;
  bool row_ended_ = false;
  std::vector<double> row_;
  Index line_ = 1;
  char last_ = '\0';
};

}  // namespace

std::unique_ptr<TableParser> make_csv_parser() { return std::make_unique<CsvParser>(); }

std::string csv_field(std::string_view text) {
  if (!text.empty() && text.find_first_of(",\"\r\n") == std::string_view::npos) return std::string(text);
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

}  // namespace greedy
