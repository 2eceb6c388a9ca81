// The safetensors container, for arrays of double and text metadata, with a checksum over both.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "greedy/view.hpp"

namespace greedy {

struct Tensor {
  std::vector<Index> shape;
  std::vector<double> values;  ///< Row-major.
};

struct Archive {
  std::map<std::string, std::string> metadata;
  std::map<std::string, Tensor> tensors;
};

/// Adds the metadata entry "checksum".
std::string encode_archive(const Archive& archive);

/// Only the metadata, unverified: enough to tell which format the rest is in.
std::map<std::string, std::string> decode_metadata(std::string_view bytes);

/// Everything, with the checksum unverified and still in the metadata.
Archive decode_unverified(std::string_view bytes);

/// All three throw `FileError` with a message that says what is wrong, but not in which file.
Archive decode_archive(std::string_view bytes);

}  // namespace greedy
