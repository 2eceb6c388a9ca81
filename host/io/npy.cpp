// NumPy's .npy format, versions 1 to 3, for real arrays of one or two dimensions.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <map>
#include <regex>

#include "greedy/error.hpp"
#include "io/table.hpp"

namespace greedy {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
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

/// Removes the preamble and the header from `bytes`, and returns the header.
std::string take_header(std::string_view& bytes) {
  if (!is_npy(bytes)) throw FileError("it is not a .npy array");
  if (bytes.size() < kMagic.size() + 6) throw FileError("it is cut short");
  const int version = static_cast<unsigned char>(bytes[kMagic.size()]);
  if (version < 1 || version > 3) throw FileError(fmt::format(".npy version {} is not supported", version));
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[kMagic.size() + 2], length_bytes);
  bytes.remove_prefix(kMagic.size() + 2 + length_bytes);
  if (length > bytes.size()) throw FileError("it is cut short");
  std::string header(bytes.substr(0, std::min<std::size_t>(length, kLongestHeader)));
  bytes.remove_prefix(length);
  return header;
}

std::smatch find(const std::string& header, const char* pattern, const char* complaint) {
  std::smatch match;
  if (!std::regex_search(header, match, std::regex(pattern))) throw FileError(complaint);
  return match;
}

}  // namespace

bool is_npy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Table parse_npy(std::string_view bytes) {
  const std::string header = take_header(bytes);
  const char* const wrong_type = "its elements must be float64, float32, integers or booleans";
  const std::smatch type = find(header, R"('descr':\s*'([<>|=])(\w(\d))')", wrong_type);
  const std::smatch order = find(header, R"('fortran_order':\s*(True|False))", "its header is damaged");
  const std::smatch shape = find(header, R"('shape':\s*\(\s*(\d{1,18}),\s*(\d{1,18})?,?\s*\))",
                                 "the array must have one or two dimensions");
  const auto reader = kElementReaders.find(type[2]);
  if (reader == kElementReaders.end()) throw FileError(wrong_type);

  const Index size = std::stoi(type[3]);
  const Index rows = std::stoll(shape[1]);
  const Index columns = shape[2].matched ? std::stoll(shape[2]) : 1;
  const double needed = static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(size);
  if (needed != static_cast<double>(bytes.size())) {
    throw FileError(fmt::format("a {} x {} array needs {:.0f} bytes, but it has {}", rows, columns, needed,
                                bytes.size()));
  }
  if (bytes.empty()) return {};

  const bool big_endian = type[1] == ">";
  const bool by_columns = order[1] == "True";
  Table table{.columns = columns};
  table.values.reserve(rows * columns);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      const double value =
          reader->second(&bytes[size * (by_columns ? j * rows + i : i * columns + j)], big_endian);
      if (!std::isfinite(value)) {
        throw FileError(fmt::format("row {}, column {}: {} is not a finite number", i + 1, j + 1, value));
      }
      table.values.push_back(value);
    }
  }
  return table;
}

}  // namespace greedy
