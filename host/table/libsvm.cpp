// The LIBSVM format: a label, and then index:value for each feature that is not zero.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "greedy/error.hpp"
#include "table/table_parser.hpp"

namespace greedy {
namespace {

/// Removes the first token from `line`, and returns it. A comment ends the line.
std::string_view take_token(std::string_view& line) {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  const auto* begin = std::ranges::find_if_not(line, is_space);
  const auto* end = std::find_if(begin, line.end(), is_space);
  line = {end, line.end()};
  return begin != end && *begin == '#' ? std::string_view() : std::string_view(begin, end);
}

struct Entry {
  Index index;
  double value;
};

std::optional<Entry> parse_entry(std::string_view token) {
  Index index = -1;
  const char* colon = std::from_chars(token.data(), token.data() + token.size(), index).ptr;
  const std::string_view rest(colon, token.data() + token.size());
  if (index < 0 || !rest.starts_with(':')) return std::nullopt;
  if (const std::optional<double> value = parse_number(rest.substr(1))) return Entry{index, *value};
  return rest.size() > 1 && is_missing(rest.substr(1)) ? std::optional(Entry{index, NAN}) : std::nullopt;
}

class LibsvmParser final : public LineParser {
 public:
  void parse(std::string_view line, Index number) override {
    std::string_view token = take_token(line);
    if (token.empty()) return;
    const auto refuse = [&](const char* problem) {
      throw FileError(fmt::format("line {}: {} {}", number, in_quotes(token), problem));
    };
    const std::optional<double> label = parse_number(token);
    if (label || is_missing(token)) token = take_token(line);
    const std::size_t start = entries_.size();
    for (; !token.empty(); token = take_token(line)) {
      if (token.starts_with("qid:")) continue;
      const std::optional<Entry> entry = parse_entry(token);
      if (!entry) refuse("is not index:value, as a LIBSVM file needs");
      const std::span<const Entry> earlier = std::span(entries_).subspan(start);
      if (!earlier.empty() && entry->index <= earlier.back().index)
        refuse("is out of order: indices must rise");
      entries_.push_back(*entry);
      first_index_ = std::min(first_index_, entry->index);
      last_index_ = std::max(last_index_, entry->index);
    }
    rows_.push_back({number, label.value_or(NAN), entries_.size()});
    ++seen_;
  }

  void finish() override {}

  /// The first rows may not show all of the indices.
  [[nodiscard]] bool has_rows() const override { return !rows_.empty() && seen_ >= kWarmUpRows; }

  Table take() override {
    check_dense_size(std::ssize(rows_), static_cast<double>(last_index_) + 1,
                     fmt::format("the LIBSVM index {}", last_index_));
    Table table{.format = TableFormat::libsvm, .names = {"label"}, .columns = last_index_ - first_index_ + 2};
    for (Index index = first_index_; index <= last_index_; ++index) {
      table.names.push_back(fmt::format("{}{}", kIndexPrefix, index));
    }
    table.values.resize(rows_.size() * table.columns, 0);
    for (std::size_t next = 0; const Row& row : std::exchange(rows_, {})) {
      double* cells = &table.values[table.rows() * table.columns];
      cells[0] = row.label;
      for (; next < row.end; ++next) cells[entries_[next].index - first_index_ + 1] = entries_[next].value;
      table.lines.push_back(row.line);
    }
    entries_ = {};
    return table;
  }

 private:
  struct Row {
    Index line;
    double label;
    std::size_t end;  ///< Of its entries.
  };

  std::vector<Row> rows_;
  std::vector<Entry> entries_;
  Index seen_ = 0;
  Index first_index_ = 1;
  Index last_index_ = 0;
};

}  // namespace

std::unique_ptr<LineParser> make_libsvm_parser(std::span<const std::string> head) {
  // Up to the first line that is more than a label.
  for (std::string_view line : head) {
    std::string_view token = take_token(line);
    if (parse_number(token)) token = take_token(line);
    if (token.starts_with("qid:") || parse_entry(token)) {
      const std::string_view next = take_token(line);
      return next.empty() || parse_entry(next) ? std::make_unique<LibsvmParser>() : nullptr;
    }
    if (!token.empty()) break;
  }
  return nullptr;
}

}  // namespace greedy
