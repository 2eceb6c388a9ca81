#include "io/table_stream.hpp"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "greedy/error.hpp"

namespace greedy {

TableStream::TableStream(const std::string& path, std::function<bool()> stop)
    : source_(path == "-" ? "standard input" : path),
      stop_(std::move(stop)),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"), std::fclose),
      chunk_(1 << 18, '\0') {
  if (!file_) throw FileError("cannot read " + source_ + ": " + std::generic_category().message(errno));
}

bool TableStream::parse_more() {
  constexpr int kPatienceMilliseconds = 100;
  pollfd input{fileno(file_.get()), POLLIN, 0};
  if (poll(&input, 1, kPatienceMilliseconds) <= 0) return true;
  // Unlike fread, this returns what a pipe has now.
  const ssize_t count = read(input.fd, chunk_.data(), chunk_.size());
  if (count < 0) throw FileError(std::generic_category().message(errno));

  const std::string_view bytes(chunk_.data(), count);
  if (!parser_) {
    // No UTF-8 text starts with the first byte of the magic.
    parser_ =
        bytes.starts_with(kNpyMagic[0]) || source_.ends_with(".npy") ? make_npy_parser() : make_csv_parser();
  }
  count > 0 ? parser_->feed(bytes) : parser_->finish();
  return count > 0;
}

std::optional<Table> TableStream::next() {
  const auto has_rows = [&] { return parser_ && !parser_->table.values.empty(); };
  try {
    while (!ended_ && !has_rows()) ended_ = stop_() || !parse_more();
  } catch (const FileError& error) {
    ended_ = true;
    error_ = source_ + ": " + error.what();
  }
  if (has_rows()) {
    Table& parsed = parser_->table;
    return Table{source_, parsed.names, parsed.columns, std::exchange(parsed.values, {})};
  }
  if (!error_.empty()) throw FileError(error_);
  return std::nullopt;
}

Table read_table(const std::string& path) {
  TableStream stream(path);
  std::optional<Table> table = stream.next();
  if (!table) throw FileError(path + ": it has no rows of data");
  while (const std::optional<Table> more = stream.next()) {
    table->values.insert(table->values.end(), more->values.begin(), more->values.end());
  }
  return std::move(*table);
}

}  // namespace greedy
