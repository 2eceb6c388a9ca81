// Models and checkpoints as safetensors archives; docs/model-file.md is the specification.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "greedy/error.hpp"
#include "greedy/fit.hpp"
#include "greedy/online.hpp"
#include "io/files.hpp"
#include "io/safetensors.hpp"

namespace greedy {

// NOLINTBEGIN(readability-identifier-naming)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ColumnEncoding, levels, fill)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(TableSchema, feature_names, target_names, target_positions,
                                                unused_positions, encodings, missing_markers, classes,
                                                classes_are_numbers)
// NOLINTEND(readability-identifier-naming)

namespace {

using Json = nlohmann::json;

constexpr const char* kFormat = "greedy_cuda";
constexpr const char* kFormatVersion = "1";
const std::string kStatePrefix = "state.";

std::string encode_kernel(const Kernel& kernel) {
  return Json{{"family", name(kernel.family)},
              {"gamma", kernel.gamma.value_or(0)},
              {"degree", kernel.degree},
              {"offset", kernel.offset}}
      .dump();
}

Kernel decode_kernel(const Json& json) {
  const std::string given = json.at("family");
  for (const KernelFamily family : kKernelFamilies) {
    if (given == name(family)) {
      return {family, json.at("gamma").get<double>(), json.at("degree"), json.at("offset")};
    }
  }
  throw FileError(fmt::format("its kernel, {}, is unknown to this version of the library", given));
}

std::string encode_schema(const TableSchema& schema) try {
  return Json(schema).dump();
} catch (const Json::type_error&) {
  throw DataError("a column name or level of the model is not valid UTF-8");
}

void check_format(std::map<std::string, std::string> metadata) {
  if (metadata["format"] != kFormat) throw FileError("it is not a greedy_cuda model");
  if (metadata["format_version"] != kFormatVersion) {
    throw FileError(
        fmt::format("it has format version {}, and this library reads version {}; upgrade the library",
                    metadata["format_version"], kFormatVersion));
  }
}

Model decode_model(Archive& archive) {
  const auto take = [&](const char* tensor) { return std::move(archive.tensors[tensor].values); };
  return Model({.kernel = decode_kernel(Json::parse(archive.metadata["kernel"])),
                .shift = take("shift"),
                .scale = take("scale"),
                .metric = take("metric"),
                .centers = take("centers"),
                .coefficients = take("coefficients"),
                .intercept = take("intercept"),
                .lower = take("lower"),
                .upper = take("upper"),
                .schema = Json::parse(archive.metadata["schema"]).get<TableSchema>(),
                .labels = take("labels")});
}

Archive encode_model(const Model& model) {
  const ModelParameters& parameters = model.parameters();
  Archive archive{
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
  if (const Index dimensions = std::ssize(parameters.metric) / model.features(); dimensions > 0) {
    archive.tensors["metric"] = {{model.features(), dimensions}, parameters.metric};
  }
  if (!parameters.labels.empty()) archive.tensors["labels"] = {{model.outputs(), 2}, parameters.labels};
  return archive;
}

/// Returns decode(archive), and puts the source's name on any error.
template <class Decode>
auto read_archive(std::string_view bytes, const std::string& source, Decode decode) {
  const auto refusal = [&](const char* cause) {
    return FileError(fmt::format("cannot load {}: {}", source, cause));
  };
  try {
    check_format(decode_metadata(bytes));
    Archive archive = decode_archive(bytes);
    return decode(archive);
  } catch (const MemoryError&) {
    throw;
  } catch (const Error& error) {
    throw refusal(error.what());
  } catch (const Json::exception&) {
    throw refusal("its metadata is incomplete");
  }
}

OnlineState take_state(Archive& archive) {
  OnlineState state;
  for (auto& [key, tensor] : archive.tensors) {
    if (key.starts_with(kStatePrefix)) state[key.substr(kStatePrefix.size())] = std::move(tensor.values);
  }
  return state;
}

OnlineRegressor read_learner(Context& context, std::string_view bytes, const std::string& source) {
  return read_archive(bytes, source, [&](Archive& archive) {
    const OnlineState state = take_state(archive);
    if (state.empty()) throw FileError("it is a model, not the checkpoint of an online learner");
    OnlineRegressor learner(context, state);
    learner.set_schema(decode_model(archive).parameters().schema);
    return learner;
  });
}

}  // namespace

std::string to_bytes(const Model& model) { return encode_archive(encode_model(model)); }

void save(const Model& model, const std::filesystem::path& path) { replace_file(path, to_bytes(model)); }

Model load_bytes(std::string_view bytes) { return read_archive(bytes, "the model", decode_model); }

Model load(const std::filesystem::path& path) { return read_archive(read_file(path), path, decode_model); }

std::string to_bytes(const OnlineRegressor& learner) {
  Archive archive = encode_model(learner.snapshot());
  for (auto& [key, values] : learner.state()) {
    archive.tensors[kStatePrefix + key] = {{std::ssize(values)}, std::move(values)};
  }
  return encode_archive(archive);
}

void save(const OnlineRegressor& learner, const std::filesystem::path& path) {
  replace_file(path, to_bytes(learner));
}

OnlineRegressor resume_bytes(Context& context, std::string_view bytes) {
  return read_learner(context, bytes, "the checkpoint");
}

OnlineRegressor resume(Context& context, const std::filesystem::path& path) {
  return read_learner(context, read_file(path), path);
}

bool is_checkpoint(const std::filesystem::path& path) {
  return read_archive(read_file(path), path, [](Archive& archive) { return !take_state(archive).empty(); });
}

}  // namespace greedy
