// Tables whose fields are separated by commas, semicolons, tabs, bars or spaces.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "greedy/error.hpp"
#include "table/fields.hpp"
#include "table/layout.hpp"

namespace greedy {
namespace {

class DelimitedParser final : public LineParser {
 public:
  explicit DelimitedParser(Layout layout)
      : layout_(std::move(layout)), splitter_(layout_.separator, /*strict=*/true) {
    table_.columns = layout_.columns;
    table_.names = layout_.names;
    for (Index j = 0; j < std::ssize(table_.names); ++j) {
      if (table_.names[j].empty()) table_.names[j] = fmt::format("column {}", j + 1);
    }
  }

  void parse(std::string_view line, Index number) override {
    if (!splitter_.is_open()) {
      first_line_ = number;
      if (number < layout_.body_line || take_plain_numbers(line) || is_comment(line)) return;
    }
    if (!splitter_.split(line)) throw FileError(fmt::format("line {}: a quote is out of place", number));
    if (!splitter_.is_open()) take_fields(splitter_.fields());
  }

  void finish() override {
    if (splitter_.is_open()) throw FileError(fmt::format("line {}: a quote is never closed", first_line_));
  }

 private:
  /// Most lines hold nothing but numbers, which need no splitting: each ends where from_chars stops.
  bool take_plain_numbers(std::string_view line) {
    if (layout_.decimal == Decimal::comma) return false;
    const std::size_t start = table_.values.size();
    const char* const end = line.data() + line.size();
    const char* next = line.data();
    for (Index left = table_.columns; left > 0; ++next) {
      double value = 0;
      const auto [stop, error] = std::from_chars(next, end, value);
      if (error != std::errc{} || !std::isfinite(value)) break;
      table_.values.push_back(value);
      if (--left == 0 && stop == end) {
        table_.lines.push_back(first_line_);
        return true;
      }
      if (stop == end || *stop != layout_.separator) break;
      next = stop;
    }
    table_.values.resize(start);
    return false;
  }

  /// A full row may start with a word such as #N/A.
  [[nodiscard]] bool is_comment(std::string_view line) const {
    const auto separates = [&](char c) {
      return c == layout_.separator || (layout_.separator == ' ' && c == '\t');
    };
    return line.starts_with("# ") || line == "#" ||
           (line.starts_with('#') && std::ranges::count_if(line, separates) < table_.columns - 1);
  }

  void take_fields(std::span<const std::string> fields) {
    const Index used = std::ssize(trimmed(fields));
    if (used == 0) return;
    if (used > table_.columns || std::ssize(fields) < table_.columns) refuse_width(fields);
    for (const std::string& field : fields.first(table_.columns)) {
      if (!layout_.decimal && !parse_number(field) && parse_number(field, Decimal::comma) &&
          !could_be_thousands(field)) {
        layout_.decimal = Decimal::comma;
      }
      const std::optional<double> value = parse_number(field, layout_.decimal.value_or(Decimal::point));
      if (!value && !is_missing(field))
        table_.words.push_back({std::ssize(table_.values), valid_utf8(field)});
      table_.values.push_back(value.value_or(NAN));
    }
    table_.lines.push_back(first_line_);
  }

  [[noreturn]] void refuse_width(std::span<const std::string> fields) const {
    const bool may_be_title = table_.names.empty() && table_.rows() == 0;
    const std::string separator = layout_.separator == ' ' ? "spaces" : in_quotes({&layout_.separator, 1});
    throw FileError(
        fmt::format("line {} has {} field{} separated by {}, but the table has {} columns{}", first_line_,
                    fields.size(), fields.size() == 1 ? "" : "s", separator, table_.columns,
                    may_be_title ? "; a title must start with \"# \" unless a header follows" : ""));
  }

  Layout layout_;
  FieldSplitter splitter_;
  Index first_line_ = 0;  ///< Of the current row.
};

}  // namespace

std::unique_ptr<LineParser> make_delimited_parser(std::span<const std::string> head, bool is_final,
                                                  const ReadOptions& options, const Notify& notify) {
  std::optional<Layout> layout = find_layout(head, is_final, options);
  if (!layout) return nullptr;
  if (layout->title_lines > 0)
    notify(fmt::format("line {} is the header; what stands above it is skipped", layout->body_line - 1));
  if (layout->decimal == Decimal::comma && !options.decimal) notify("its numbers have decimal commas");
  return std::make_unique<DelimitedParser>(std::move(*layout));
}

}  // namespace greedy
