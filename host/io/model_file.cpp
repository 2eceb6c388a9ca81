// Models as safetensors archives; docs/model-file.md is the specification.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "greedy/error.hpp"
#include "greedy/fit.hpp"
#include "io/files.hpp"
#include "io/safetensors.hpp"

namespace greedy {
namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "greedy_cuda";
constexpr const char* kFormatVersion = "1";

std::string encode_kernel(const Kernel& kernel) {
  Json json{{"family", name(kernel.family)}, {"gamma", kernel.gamma.value_or(0)}};
  if (kernel.family == KernelFamily::polynomial)
    json.update({{"degree", kernel.degree}, {"offset", kernel.offset}});
  return json.dump();
}

Kernel decode_kernel(const Json& json) {
  const std::string family = json.at("family");
  const double gamma = json.at("gamma");
  if (family == name(KernelFamily::gaussian)) return gaussian(gamma);
  if (family == name(KernelFamily::polynomial))
    return polynomial(json.at("degree"), gamma, json.at("offset"));
  throw FileError(fmt::format("its kernel, {}, is unknown to this version of the library", family));
}

std::string encode_schema(const TableSchema& schema) try {
  return Json{{"feature_names", schema.feature_names},
              {"target_names", schema.target_names},
              {"target_positions", schema.target_positions}}
      .dump();
} catch (const Json::type_error&) {
  throw DataError("a column name of the model is not valid UTF-8");
}

TableSchema decode_schema(const Json& json) {
  return {json.at("feature_names"), json.at("target_names"), json.at("target_positions")};
}

void check_format(std::map<std::string, std::string> metadata) {
  if (metadata["format"] != kFormat) throw FileError("it is not a greedy_cuda model");
  if (metadata["format_version"] != kFormatVersion) {
    throw FileError(
        fmt::format("it has format version {}, and this library reads version {}; upgrade the library",
                    metadata["format_version"], kFormatVersion));
  }
}

Model decode_model(std::string_view bytes) {
  check_format(decode_metadata(bytes));
  Archive archive = decode_archive(bytes);
  const auto take = [&](const char* tensor) { return std::move(archive.tensors[tensor].values); };
  return Model({.kernel = decode_kernel(Json::parse(archive.metadata["kernel"])),
                .shift = take("shift"),
                .scale = take("scale"),
                .centers = take("centers"),
                .coefficients = take("coefficients"),
                .intercept = take("intercept"),
                .lower = take("lower"),
                .upper = take("upper"),
                .schema = decode_schema(Json::parse(archive.metadata["schema"]))});
}

}  // namespace

void save(const Model& model, const std::filesystem::path& path) {
  const ModelParameters& parameters = model.parameters();
  const Archive archive{
      .metadata = {{"format", kFormat},
                   {"format_version", kFormatVersion},
                   {"kernel", encode_kernel(parameters.kernel)},
                   {"schema", encode_schema(parameters.schema)}},
      .tensors = {{"shift", {{model.features()}, parameters.shift}},
                  {"scale", {{model.features()}, parameters.scale}},
                  {"centers", {{model.center_count(), model.features()}, parameters.centers}},
                  {"coefficients", {{model.center_count(), model.outputs()}, parameters.coefficients}},
                  {"intercept", {{model.outputs()}, parameters.intercept}},
                  {"lower", {{model.outputs()}, parameters.lower}},
                  {"upper", {{model.outputs()}, parameters.upper}}}};
  replace_file(path, encode_archive(archive));
}

Model load(const std::filesystem::path& path) {
  const std::string bytes = read_file(path);
  const auto refusal = [&](const char* cause) {
    return FileError(fmt::format("cannot load {}: {}", path.string(), cause));
  };
  try {
    return decode_model(bytes);
  } catch (const Error& error) {
    throw refusal(error.what());
  } catch (const Json::exception&) {
    throw refusal("its metadata is incomplete");
  }
}

}  // namespace greedy
