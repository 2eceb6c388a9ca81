#include "io/safetensors.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <nlohmann/json.hpp>

#include "greedy/error.hpp"

namespace greedy {
namespace {

static_assert(std::endian::native == std::endian::little, "safetensors files are little-endian");

using Json = nlohmann::json;

constexpr const char* kMetadata = "__metadata__";
constexpr std::size_t kLengthBytes = sizeof(std::uint64_t);

template <class T>
std::string_view bytes_of(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// CRC-32 of the content and not of the bytes, so that other tools may rewrite the file.
std::string checksum(const Archive& archive) {
  uLong crc = 0;
  const auto add = [&](std::string_view bytes) {
    if (!bytes.empty()) crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  for (const auto& [key, value] : archive.metadata) {
    add(key);
    add(value);
  }
  for (const auto& [name, tensor] : archive.tensors) {
    add(name);
    add(bytes_of(tensor.shape));
    add(bytes_of(tensor.values));
  }
  return fmt::format("{:08x}", crc);
}

struct Sections {
  Json header;
  std::string_view data;
};

Sections split(std::string_view bytes) {
  if (bytes.size() <= kLengthBytes || bytes[kLengthBytes] != '{') {
    throw FileError("it is not a safetensors file");
  }
  std::uint64_t length = 0;
  std::memcpy(&length, bytes.data(), kLengthBytes);
  bytes.remove_prefix(kLengthBytes);
  if (length > bytes.size()) throw FileError("it is cut short");
  Json header = Json::parse(bytes.substr(0, length), nullptr, /*allow_exceptions=*/false);
  if (!header.is_object()) throw FileError("its header is damaged");
  return {std::move(header), bytes.substr(length)};
}

Tensor decode_tensor(const Json& entry, std::string_view data) {
  if (entry.at("dtype") != "F64") throw FileError("it has an array that is not of doubles");
  const auto [begin, end] = entry.at("data_offsets").get<std::pair<std::uint64_t, std::uint64_t>>();
  if (begin > end || end > data.size()) throw FileError("it is cut short");

  Tensor tensor{entry.at("shape").get<std::vector<Index>>(), {}};
  double claimed = sizeof(double);
  for (const Index extent : tensor.shape) claimed *= extent < 0 ? NAN : static_cast<double>(extent);
  if (claimed != static_cast<double>(end - begin)) {
    throw FileError("an array's shape does not match its size");
  }
  tensor.values.resize((end - begin) / sizeof(double));
  data.copy(reinterpret_cast<char*>(tensor.values.data()), end - begin, begin);
  return tensor;
}

}  // namespace

std::string encode_archive(const Archive& archive) {
  Json header{{kMetadata, archive.metadata}};
  header[kMetadata]["checksum"] = checksum(archive);
  std::string data;
  for (const auto& [name, tensor] : archive.tensors) {
    const std::size_t begin = data.size();
    data += bytes_of(tensor.values);
    header[name] = {{"dtype", "F64"}, {"shape", tensor.shape}, {"data_offsets", {begin, data.size()}}};
  }
  std::string text = header.dump();
  text.append((8 - text.size() % 8) % 8, ' ');  // Aligns the arrays.
  return std::string(bytes_of(std::vector<std::uint64_t>{text.size()})) + text + data;
}

std::map<std::string, std::string> decode_metadata(std::string_view bytes) try {
  return split(bytes).header.value(kMetadata, std::map<std::string, std::string>{});
} catch (const Json::exception&) {
  throw FileError("its header is damaged");
}

Archive decode_unverified(std::string_view bytes) try {
  Archive archive{decode_metadata(bytes), {}};
  const auto [header, data] = split(bytes);
  std::size_t decoded = 0;
  for (const auto& [name, entry] : header.items()) {
    if (name == kMetadata) continue;
    decoded += bytes_of((archive.tensors[name] = decode_tensor(entry, data)).values).size();
    if (decoded > data.size()) throw FileError("its arrays overlap");
  }
  if (decoded < data.size()) throw FileError("it has bytes beyond its arrays");
  return archive;
} catch (const Json::exception&) {
  throw FileError("its header is damaged");
}

Archive decode_archive(std::string_view bytes) {
  Archive archive = decode_unverified(bytes);
  const auto stored = archive.metadata.extract("checksum");
  if (!stored || stored.mapped() != checksum(archive))
    throw FileError("its checksum is wrong: it was altered");
  return archive;
}

}  // namespace greedy
