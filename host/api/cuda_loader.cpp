#include "api/cuda_loader.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <filesystem>
#include <string_view>

#include "greedy/error.hpp"

namespace greedy {
namespace {

const CudaModule& open_module() {
  constexpr std::string_view kModuleFile = GREEDY_CUDA_MODULE;
  if (kModuleFile.empty()) throw DeviceError("no CUDA backend: this library was built without nvcc");

  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&open_module), &self);
  const std::string path = std::filesystem::path(self.dli_fname).replace_filename(kModuleFile);
  // Never closed: backends, and the exceptions that they throw, run its code.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "greedy_cuda_module") : nullptr;
  if (entry == nullptr) throw DeviceError(fmt::format("cannot load the CUDA backend: {}", dlerror()));

  const CudaModule& module = *reinterpret_cast<decltype(&greedy_cuda_module)>(entry)();
  if (std::string_view(module.build_id) != GREEDY_BUILD_ID) {
    throw DeviceError(fmt::format("the CUDA backend {} is from another build; reinstall the library", path));
  }
  return module;
}

}  // namespace

const CudaModule& load_cuda_module() {
  static const CudaModule& module = open_module();
  return module;
}

}  // namespace greedy
