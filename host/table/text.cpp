// Cuts text into lines, and holds the first ones back until they show its format.
#include <algorithm>

#include "greedy/error.hpp"
#include "table/lines.hpp"
#include "table/shares.hpp"
#include "table/table_parser.hpp"

namespace greedy {
namespace {

/// The format is decided on at most this many lines, besides comments.
constexpr Index kLongestHead = 200;

class TextParser final : public TableParser {
 public:
  TextParser(ReadOptions options, Notify notify) : options_(std::move(options)), notify_(std::move(notify)) {}

  void feed(std::string_view bytes) override {
    const auto has_nul = [&](Index first, Index end) {
      return bytes.substr(first, end - first).contains('\0') ? 1 : 0;
    };
    if (std::ranges::contains(in_shares(std::ssize(bytes), bytes.size() / sizeof(double), has_nul), 1))
      throw FileError("it is neither UTF-8 text nor a .npy array");
    if (after_return_ && bytes.starts_with('\n')) bytes.remove_prefix(1);
    after_return_ = bytes.ends_with('\r');
    take_lines(bytes, /*until_parser=*/true);
    if (parser_ && partial_.empty()) lines_ += parser_->parse_many(bytes, lines_);
    take_lines(bytes, /*until_parser=*/false);
    partial_ += bytes;
    if (!parser_ && options_.is_live) decide(/*is_final=*/head_rows_ > kWarmUpRows);
  }

  void finish() override {
    if (!partial_.empty()) take_line(partial_);
    if (!parser_) decide(/*is_final=*/true);
    parser_->finish();
  }

  [[nodiscard]] bool has_rows() const override { return parser_ && parser_->has_rows(); }
  Table take() override { return parser_ ? parser_->take() : Table{}; }
  void expect(double growth) override {
    if (parser_) parser_->expect(growth);
  }

 private:
  void take_lines(std::string_view& bytes, bool until_parser) {
    LineCutter cutter(bytes, /*a_few=*/until_parser);
    while (const std::optional<std::string_view> line = cutter.next()) {
      take_line(partial_.empty() ? *line : partial_.append(*line));
      partial_.clear();
      if (until_parser && parser_) break;
    }
    bytes = cutter.rest();
  }

  void take_line(std::string_view line) {
    constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
    if (++lines_ == 1 && line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (parser_) return parser_->parse(line, lines_);
    head_.emplace_back(line);
    if (!line.empty() && !line.starts_with('#') && ++head_rows_ == kLongestHead) decide(/*is_final=*/true);
  }

  void decide(bool is_final) {
    parser_ = make_libsvm_parser(head_);
    if (!parser_) parser_ = make_delimited_parser(head_, is_final, options_, notify_);
    if (!parser_) return;
    for (Index number = 0; const std::string& line : std::exchange(head_, {})) parser_->parse(line, ++number);
  }

  ReadOptions options_;
  Notify notify_;
  std::unique_ptr<LineParser> parser_;
  std::vector<std::string> head_;
  Index head_rows_ = 0;
  std::string partial_;
  Index lines_ = 0;
  bool after_return_ = false;
};

}  // namespace

std::unique_ptr<TableParser> make_text_parser(const ReadOptions& options, Notify notify) {
  return std::make_unique<TextParser>(options, std::move(notify));
}

}  // namespace greedy
