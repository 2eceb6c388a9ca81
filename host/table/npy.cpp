// NumPy's .npy format, versions 1 to 3, for real arrays of one or two dimensions.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>
#include <regex>

#include "greedy/error.hpp"
#include "table/table_parser.hpp"

namespace greedy {
namespace {

/// Far more than a plain array's header needs, and short enough for a backtracking matcher.
constexpr std::size_t kLongestHeader = 1024;

template <class T>
double read_element(const char* bytes, bool big_endian) {
  std::array<char, sizeof(T)> raw{};
  std::memcpy(raw.data(), bytes, sizeof(T));
  if (big_endian) std::ranges::reverse(raw);
  return static_cast<double>(std::bit_cast<T>(raw));
}

const std::map<std::string, double (*)(const char*, bool)> kElementReaders{
    {"f8", read_element<double>},        {"f4", read_element<float>},
    {"i8", read_element<std::int64_t>},  {"i4", read_element<std::int32_t>},
    {"i2", read_element<std::int16_t>},  {"i1", read_element<std::int8_t>},
    {"u8", read_element<std::uint64_t>}, {"u4", read_element<std::uint32_t>},
    {"u2", read_element<std::uint16_t>}, {"u1", read_element<std::uint8_t>},
    {"b1", read_element<std::uint8_t>}};

/// Removes the preamble and the header from `bytes` and returns the header, once all of it is there.
std::optional<std::string> take_header(std::string& bytes) {
  if (!kNpyMagic.starts_with(bytes.substr(0, kNpyMagic.size()))) throw FileError("it is not a .npy array");
  if (bytes.size() < kNpyMagic.size() + 6) return std::nullopt;
  const int version = static_cast<unsigned char>(bytes[kNpyMagic.size()]);
  if (version < 1 || version > 3) throw FileError(fmt::format(".npy version {} is not supported", version));
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  const std::size_t start = kNpyMagic.size() + 2 + length_bytes;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[start - length_bytes], length_bytes);
  if (start + length > bytes.size()) return std::nullopt;
  std::string header = bytes.substr(start, std::min<std::size_t>(length, kLongestHeader));
  bytes.erase(0, start + length);
  return header;
}

std::smatch find(const std::string& header, const char* pattern, const char* complaint) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex(pattern))) throw FileError(complaint);
  return match;
}

class NpyParser final : public TableParser {
 public:
  NpyParser() { table_.format = TableFormat::npy; }

  void feed(std::string_view bytes) override {
    pending_ += bytes;
    if (read_ == nullptr) {
      const std::optional<std::string> header = take_header(pending_);
      if (!header) return;
      parse_header(*header);
    }
    // An array that is stored by columns has no whole row until its end.
    if (by_columns_ || table_.columns == 0) return;
    const Index rows = std::min(std::ssize(pending_) / element_bytes_ / table_.columns, rows_ - taken_);
    take_rows(rows, table_.columns, 1);
    pending_.erase(0, rows * table_.columns * element_bytes_);
  }

  void finish() override {
    if (read_ == nullptr) throw FileError("it is cut short");
    const double row_bytes = static_cast<double>(table_.columns) * static_cast<double>(element_bytes_);
    const double needed = static_cast<double>(rows_) * row_bytes;
    const double present = static_cast<double>(taken_) * row_bytes + static_cast<double>(pending_.size());
    if (needed != present) {
      throw FileError(fmt::format("a {} x {} array needs {:.0f} bytes, but it has {:.0f}", rows_,
                                  table_.columns, needed, present));
    }
    if (!pending_.empty()) take_rows(rows_, 1, rows_);
  }

 private:
  void parse_header(const std::string& header) {
    const char* const wrong_type = "its elements must be float64, float32, integers or booleans";
    const std::smatch type = find(header, R"('descr':\s*'([<>|=])(\w(\d))')", wrong_type);
    const std::smatch order = find(header, R"('fortran_order':\s*(True|False))", "its header is damaged");
    const std::smatch shape = find(header, R"('shape':\s*\(\s*(\d{1,18})L?,\s*(\d{1,18})?L?,?\s*\))",
                                   "the array must have one or two dimensions");
    const auto reader = kElementReaders.find(type[2]);
    if (reader == kElementReaders.end()) throw FileError(wrong_type);
    read_ = reader->second;
    element_bytes_ = std::stoi(type[3]);
    big_endian_ = type[1] == ">";
    by_columns_ = order[1] == "True";
    rows_ = std::stoll(shape[1]);
    table_.columns = shape[2].matched ? std::stoll(shape[2]) : 1;
  }

  void take_rows(Index rows, Index row_stride, Index column_stride) {
    for (Index i = 0; i < rows; ++i, ++taken_) {
      for (Index j = 0; j < table_.columns; ++j) {
        const double value =
            read_(&pending_[element_bytes_ * (i * row_stride + j * column_stride)], big_endian_);
        if (std::isinf(value)) {
          table_.values.resize(table_.values.size() - j);
          throw FileError(
              fmt::format("row {}, column {}: {} is not a finite number", taken_ + 1, j + 1, value));
        }
        table_.values.push_back(value);
      }
      table_.lines.push_back(taken_ + 1);
    }
  }

  std::string pending_;
  double (*read_)(const char*, bool) = nullptr;  ///< Null until the header has been read.
  Index element_bytes_ = 0;
  bool big_endian_ = false;
  bool by_columns_ = false;
  Index rows_ = 0;
  Index taken_ = 0;
};

}  // namespace

std::unique_ptr<TableParser> make_npy_parser() { return std::make_unique<NpyParser>(); }

}  // namespace greedy
