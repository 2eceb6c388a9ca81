// Tables whose fields are separated by commas, semicolons, tabs, bars or spaces.
#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cmath>

#include "greedy/error.hpp"
#include "table/fields.hpp"
#include "table/layout.hpp"
#include "table/lines.hpp"
#include "table/plain_number.hpp"

namespace greedy {
namespace {

class DelimitedParser final : public LineParser {
 public:
  DelimitedParser(Layout layout, Notify notify)
      : layout_(std::move(layout)),
        notify_(std::move(notify)),
        splitter_(layout_.separator, /*strict=*/true) {
    table_.columns = layout_.columns;
    table_.names = layout_.names;
    for (Index j = 0; j < std::ssize(table_.names); ++j) {
      if (table_.names[j].empty()) table_.names[j] = fmt::format("column {}", j + 1);
    }
  }

  void parse(std::string_view line, Index number) override {
    if (!splitter_.is_open()) {
      first_line_ = number;
      if (number < layout_.body_line || skip_comment(line) || take_simple_line(line)) return;
    }
    if (!splitter_.split(line)) throw FileError(fmt::format("line {}: a quote is out of place", number));
    if (!splitter_.is_open()) take_fields(splitter_.fields(), line);
  }

  /// The threads take shares in turn, so one joins its rows to the table while the others parse. From the
  /// first share that has trouble on, the text is left for `parse`, which knows the line numbers and whether
  /// a quote is open.
  Index parse_many(std::string_view& text, Index lines_before) override {
    constexpr Index kLeastShare = 128 << 10;
    const Index shares = std::ssize(text) / kLeastShare;
    if (shares < 2 || splitter_.is_open()) return 0;
    Layout body = layout_;
    body.body_line = 1;
    while (std::ssize(helpers_) < omp_get_max_threads())
      helpers_.push_back(
          std::make_unique<DelimitedParser>(body, notify_ ? Notify([](const std::string&) {}) : Notify()));
    const auto cut = [&](Index i) { return i == 0 ? 0 : text.rfind('\n', text.size() * i / shares) + 1; };

    Index lines = 0;
    Index joined = 0;
    std::atomic<bool> troubled = false;
#pragma omp parallel for ordered schedule(static, 1)
    for (Index i = 0; i < shares; ++i) {
      DelimitedParser& helper = *helpers_[omp_get_thread_num()];
      const std::optional<Index> count =
          troubled ? std::nullopt : helper.parse_share(text.substr(cut(i), cut(i + 1) - cut(i)));
#pragma omp ordered
      if (count && !troubled && join(helper, lines_before + lines)) {
        lines += *count;
        ++joined;
      } else {
        troubled = true;
      }
    }
    if (troubled) helpers_.clear();
    text.remove_prefix(cut(joined));
    return lines;
  }

  void finish() override {
    if (splitter_.is_open()) throw FileError(fmt::format("line {}: a quote is never closed", first_line_));
  }

 private:
  /// Afresh, with lines counted from 1. Returns how many there are, or nothing if one is bad or a quote stays
  /// open.
  std::optional<Index> parse_share(std::string_view text) noexcept try {
    table_.values.clear();
    table_.words.clear();
    table_.lines.clear();
    Index count = 0;
    for (LineCutter cutter(text); const std::optional<std::string_view> line = cutter.next();)
      parse(*line, ++count);
    finish();
    return count;
  } catch (const std::exception&) {
    return std::nullopt;
  }

  /// Appends a helper's rows, unless it has made a choice or a notice that is for us to make.
  bool join(DelimitedParser& helper, Index lines_before) noexcept try {
    if (helper.layout_.decimal != layout_.decimal || (notify_ && !helper.notify_)) return false;
    for (Index& line : helper.table_.lines) line += lines_before;
    table_.append(helper.table_, 0, helper.table_.rows());
    return true;
  } catch (const std::bad_alloc&) {
    drop_unfinished_row();
    return false;
  }

  /// Most lines need no splitting: a number ends where its digits do, and a word at the next separator or
  /// quote.
  bool take_simple_line(std::string_view line) {
    const std::size_t values_before = table_.values.size();
    const Decimal decimal = layout_.decimal.value_or(Decimal::point);
    const char mark = decimal == Decimal::point ? '.' : ',';
    const char separator = layout_.separator;
    if (table_.columns == 0 || (decimal == Decimal::comma && separator == ',')) return false;
    if (!layout_.decimal && line.contains('.')) return false;
    table_.values.resize(values_before + table_.columns);
    padded_.resize(std::max(padded_.size(), line.size() + DigitRun::kBytes));
    std::fill_n(std::ranges::copy(line, padded_.data()).out, DigitRun::kBytes, '\0');
    line = {padded_.data(), line.size()};
    const double* const last = &table_.values.back();
    bool has_number = false;
    for (double* cell = &table_.values[values_before];; ++cell, line.remove_prefix(1)) {
      std::string_view rest = line;
      double number = take_plain_number(rest, mark);
      const auto fills_cell = [&] { return !std::isnan(number) && (rest.empty() || rest[0] == separator); };
      if (!fills_cell()) [[unlikely]] {
        rest = line;
        number = take_number(rest, decimal);
      }
      if (fills_cell()) {
        *cell = number;
        has_number = true;
        line = rest;
      } else {
        const std::size_t length = take_simple_field(line, cell - table_.values.data());
        if (length == std::string_view::npos) break;
        line.remove_prefix(length);
      }
      if (cell == last && line.empty() && has_number) {
        table_.lines.push_back(first_line_);
        return true;
      }
      if (cell == last || !line.starts_with(separator)) break;
    }
    drop_unfinished_row();
    return false;
  }

  void drop_unfinished_row() {
    table_.values.resize(table_.rows() * table_.columns);
    while (!table_.words.empty() && table_.words.back().cell >= std::ssize(table_.values))
      table_.words.pop_back();
  }

  /// Returns the length of the field at the front of `line`; or npos if it is padded or goes on in the next
  /// line.
  [[gnu::noinline]] std::size_t take_simple_field(std::string_view line, Index cell) {
    constexpr std::size_t kNone = std::string_view::npos;
    if (layout_.separator == ' ') return kNone;
    const std::size_t quotes = line.starts_with('"') ? 1 : 0;
    const std::size_t end = line.find(quotes > 0 ? '"' : layout_.separator, quotes);
    const std::string_view field = line.substr(quotes, end - quotes);
    const auto is_padding = [](char c) { return c == ' ' || c == '\t'; };
    if (!field.empty() && (is_padding(field.front()) || is_padding(field.back()))) return kNone;
    if (quotes > 0 ? end == kNone : field.find('"') != kNone) return kNone;
    take_field(field, cell);
    return field.size() + 2 * quotes;
  }

  /// A full row may start with a word such as #N/A.
  bool skip_comment(std::string_view line) {
    if (!line.starts_with('#')) return false;
    const auto separates = [&](char c) {
      return c == layout_.separator || (layout_.separator == ' ' && c == '\t');
    };
    if (line == "#" || std::ranges::count_if(line, separates) < table_.columns - 1) return true;
    if (!line.starts_with("# ")) return false;
    if (layout_.separator != ' ') tell_of_skip("it is a comment");
    return true;
  }

  void tell_of_skip(const char* reason) {
    if (!notify_) return;
    std::exchange(notify_, {})(
        fmt::format("line {} is skipped, and so are later ones like it: {}", first_line_, reason));
  }

  void take_fields(std::span<const std::string> fields, std::string_view line) {
    const Index used = std::ssize(trimmed(fields));
    if (used == 0 &&
        (table_.columns != 1 || line != R"("")")) {  // That is how pandas writes a lone missing cell.
      if (fields.size() > 1) tell_of_skip("all of its cells are empty");
      return;
    }
    if (used > table_.columns || std::ssize(fields) < table_.columns) refuse_width(fields);
    const Index first = std::ssize(table_.values);
    table_.values.resize(first + table_.columns);
    for (Index j = 0; j < table_.columns; ++j) take_field(fields[j], first + j);
    table_.lines.push_back(first_line_);
  }

  void take_field(std::string_view field, Index cell) {
    if (!layout_.decimal && has_decimal_mark(field)) {
      layout_.decimal = decimal_of(field, layout_.separator);
      if (!layout_.decimal) {
        drop_unfinished_row();
        throw FileError(describe_doubt(field, first_line_, cell % table_.columns));
      }
    }
    const std::optional<double> value = parse_number(field, layout_.decimal.value_or(Decimal::point));
    table_.values[cell] = value.value_or(NAN);
    if (!value && !is_missing(field)) table_.set_word(cell, valid_utf8(field));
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
  Notify notify_;  ///< Empty once it has told of a skipped row.
  FieldSplitter splitter_;
  std::vector<char> padded_;  ///< The line, and the NUL bytes that `take_plain_number` needs.
  std::vector<std::unique_ptr<DelimitedParser>> helpers_;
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
  return std::make_unique<DelimitedParser>(std::move(*layout), notify);
}

}  // namespace greedy
