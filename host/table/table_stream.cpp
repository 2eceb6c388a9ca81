#include "table/table_stream.hpp"

#include <omp.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "greedy/error.hpp"
#include "table/shares.hpp"

namespace greedy {

TableStream::TableStream(const std::string& path, ReadOptions options, Notify notify,
                         std::function<bool()> stop)
    : source_(path == "-" ? "standard input" : path),
      options_(std::move(options)),
      notify_(std::move(notify)),
      stop_(std::move(stop)),
      file_(path == "-" ? fdopen(dup(STDIN_FILENO), "rb") : std::fopen(path.c_str(), "rb"), std::fclose),
      chunk_(1 << 18) {
  if (!file_) throw FileError("cannot read " + source_ + ": " + std::generic_category().message(errno));
}

ssize_t TableStream::fill_chunk(int file) {
  const off_t position = lseek(file, 0, SEEK_CUR);
  const Index size = std::ssize(chunk_);
  const auto read_share = [&](Index first, Index end) {
    return pread(file, &chunk_[first], end - first, position + first);
  };
  if (position >= 0 && position + size <= known_size_ &&
      std::ranges::fold_left(in_shares(size, size, read_share), 0, std::plus{}) == size) {
    lseek(file, size, SEEK_CUR);
    return size;
  }
  return ::read(file, chunk_.data(), size);  // Unlike fread, this returns what a pipe has now.
}

bool TableStream::parse_more() {
  constexpr int kPatienceMilliseconds = 100;
  pollfd input{fileno(file_.get()), POLLIN, 0};
  if (poll(&input, 1, kPatienceMilliseconds) <= 0) return true;
  const ssize_t count = fill_chunk(input.fd);
  if (count < 0) throw FileError(std::generic_category().message(errno));

  bytes_read_ += count;
  const std::string_view bytes(chunk_.data(), count);
  if (!parser_) {
    // No UTF-8 text starts with the first byte of the magic.
    const bool is_array = bytes.starts_with(kNpyMagic[0]) || source_.ends_with(".npy");
    parser_ = is_array ? make_npy_parser() : make_text_parser(options_, [this](const std::string& text) {
      notify_(source_ + ": " + text);
    });
  }
  count > 0 ? parser_->feed(bytes) : parser_->finish();
  return count > 0;
}

void TableStream::read(bool to_the_end) try {
  while (!ended_ && (to_the_end || !parser_ || !parser_->has_rows())) ended_ = stop_() || !parse_more();
} catch (const FileError& error) {
  ended_ = true;
  error_ = source_ + ": " + error.what();
}

Table TableStream::take() {
  Table table = parser_ ? parser_->take() : Table{};
  table.source = source_;
  table.erase_markers(options_.missing_markers);
  return table;
}

std::optional<Table> TableStream::next() {
  options_.is_live = true;
  read(/*to_the_end=*/false);
  if (Table table = take(); table.rows() > 0) return table;
  if (!error_.empty()) throw FileError(error_);
  return std::nullopt;
}

Table TableStream::read_all() {
  struct stat status{};
  fstat(fileno(file_.get()), &status);
  if (status.st_size > 2 * std::ssize(chunk_)) {
    read(/*to_the_end=*/false);
    if (parser_)
      parser_->expect(1.1 * static_cast<double>(status.st_size) / static_cast<double>(bytes_read_));
    known_size_ = status.st_size;
    chunk_.resize(std::min<std::size_t>(status.st_size, 4 * omp_get_max_threads() * chunk_.size()));
  }
  read(/*to_the_end=*/true);
  if (!error_.empty()) throw FileError(error_);
  Table table = take();
  if (table.rows() == 0) throw FileError(source_ + ": it has no rows of data");
  return table;
}

}  // namespace greedy
