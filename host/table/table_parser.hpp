// From bytes to cells. Everything here throws `FileError` with the position and the cause, but not the file's
// name, and then still holds every row before the bad one.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "table/cells.hpp"
#include "table/table.hpp"

namespace greedy {

/// A stream decides on its columns from this many rows.
inline constexpr Index kWarmUpRows = 50;

struct ReadOptions {
  std::optional<Decimal> decimal{};
  /// The first full row is a header, even if it holds numbers.
  bool header = false;
  /// So is one that holds all of these.
  std::vector<std::string> known_names{};
  std::vector<std::string> missing_markers{};
  /// Decide on the layout as soon as the lines so far allow, since the next may be long in coming.
  bool is_live = false;
};

class RowSource {
 public:
  RowSource() = default;
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;
  virtual ~RowSource() = default;

  /// Called at the end of the input.
  virtual void finish() = 0;
  /// Whether a stream should take its rows now.
  [[nodiscard]] virtual bool has_rows() const { return table_.rows() > 0; }
  /// The rows since the last call.
  virtual Table take() { return std::exchange(table_, table_.header()); }
  /// A hint that those will grow by this factor.
  virtual void expect(double growth) { table_.reserve(growth); }

 protected:
  Table table_;
};

class TableParser : public RowSource {
 public:
  /// The bytes may be cut anywhere.
  virtual void feed(std::string_view bytes) = 0;
};

class LineParser : public RowSource {
 public:
  virtual void parse(std::string_view line, Index number) = 0;
  /// May take any number of whole lines from the front of `text`, and returns how many.
  virtual Index parse_many(std::string_view& /*text*/, Index /*lines_before*/) { return 0; }
};

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

std::unique_ptr<TableParser> make_npy_parser();
/// For delimited tables and LIBSVM files, which it tells apart by their first lines.
std::unique_ptr<TableParser> make_text_parser(const ReadOptions& options, Notify notify);

/// Null unless `head`, a file's first lines, is in this format.
std::unique_ptr<LineParser> make_libsvm_parser(std::span<const std::string> head);
/// Null if `head` leaves the layout in doubt, unless it `is_final`.
std::unique_ptr<LineParser> make_delimited_parser(std::span<const std::string> head, bool is_final,
                                                  const ReadOptions& options, const Notify& notify);

}  // namespace greedy
