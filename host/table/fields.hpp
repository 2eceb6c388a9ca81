#pragma once

#include <csv.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace greedy {

/// Splits lines into fields, on libcsv. The separator ' ' stands for any run of spaces and tabs.
class FieldSplitter {
 public:
  /// Unless it is `strict`, it takes a stray quote for text.
  FieldSplitter(char separator, bool strict);
  FieldSplitter(const FieldSplitter&) = delete;
  FieldSplitter& operator=(const FieldSplitter&) = delete;
  ~FieldSplitter() { csv_free(&parser_); }

  /// Returns false if a quote is out of place.
  bool split(std::string_view line);
  /// Whether a quoted field goes on in the next line. If not, `fields` is a whole row.
  [[nodiscard]] bool is_open() const { return open_; }
  [[nodiscard]] std::span<const std::string> fields() const { return {fields_.data(), count_}; }

 private:
  static void on_field(void* text, std::size_t length, void* splitter);

  char separator_;
  csv_parser parser_{};
  std::string line_;
  std::vector<std::string> fields_;
  std::size_t count_ = 0;
  bool open_ = false;
};

/// Without the empty ones at the end.
std::span<const std::string> trimmed(std::span<const std::string> fields);

/// One field of a CSV file, quoted if it has to be.
std::string csv_field(std::string_view text);

}  // namespace greedy
