#include "python/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace greedy::python {
namespace {

template <class Float, class Double, class Array>
ViewOf<Double> make_view(const Array& array) {
  if (array.ndim() != 1 && array.ndim() != 2) {
    throw DataError(fmt::format("an array must have one or two dimensions, not {}", array.ndim()));
  }
  const int device = array.device_type();
  const bool on_gpu = device == nb::device::cuda::value || device == nb::device::cuda_managed::value;
  if (!on_gpu && device != nb::device::cpu::value && device != nb::device::cuda_host::value) {
    throw DataError("an array must be in host or CUDA memory");
  }
  const auto at = [&](auto* first) {
    const bool flat = array.ndim() == 1;
    // CuPy divides a negative stride in bytes as if it were unsigned. Shifting the top bits out restores its
    // sign.
    const auto stride = [&](std::size_t axis) { return array.stride(axis) << 3 >> 3; };
    return ViewOf<Double>(first, array.shape(0), flat ? 1 : array.shape(1), stride(0), flat ? 1 : stride(1),
                          on_gpu ? Memory::device : Memory::host);
  };
  if (array.dtype() == nb::dtype<double>()) return at(static_cast<Double*>(array.data()));
  if (array.dtype() == nb::dtype<float>()) return at(static_cast<Float*>(array.data()));
  throw DataError("an array on the GPU must be of float32 or float64");
}

ContextOptions context_options(const Settings& settings) {
  using Clock = std::chrono::steady_clock;
  ContextOptions options;
  settings.read("device", options.device);
  settings.read("threads", options.threads);
  settings.read("memory_budget", options.memory_budget);
  // Taking the GIL from a busy thread costs milliseconds, so it is not done every time.
  options.check_interrupt = [last = Clock::time_point{}]() mutable {
    if (Clock::now() - last < std::chrono::milliseconds(100)) return;
    const nb::gil_scoped_acquire acquired;
    last = Clock::now();
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  return options;
}

}  // namespace

View view(const Input& array) { return make_view<const float, const double>(array); }
MutableView view(const Output& array) { return make_view<float, double>(array); }
std::optional<View> view(const std::optional<Input>& array) {
  return array ? std::optional(view(*array)) : std::nullopt;
}

frontend::KernelArguments Settings::kernel() const {
  frontend::KernelArguments kernel;
  read("kernel", kernel.family);
  read("gamma", kernel.gamma);
  read("length_scales", kernel.length_scales);
  read("degree", kernel.degree);
  read("offset", kernel.offset);
  return kernel;
}

void Settings::convert(const char* key, nb::handle value, bool& setting) {
  setting = value.equal(nb::bool_(true));
  if (!setting && !value.equal(nb::bool_(false))) refuse(key, value, "True or False");
}

void Settings::convert(const char* key, nb::handle value, std::vector<double>& setting) {
  if (nb::try_cast(value, setting)) return;
  setting = {0};
  if (!nb::try_cast(value, setting[0])) refuse(key, value, "a number or a sequence of numbers");
}

std::size_t Settings::choose(const char* key, nb::handle value, const std::vector<std::string>& names) {
  const auto with_underscores = [](std::string text) {
    std::ranges::replace(text, '-', '_');
    return text;
  };
  const auto chosen = std::ranges::find(names, with_underscores(nb::str(value).c_str()), with_underscores);
  if (chosen == names.end()) refuse(key, value, fmt::format("one of {}", fmt::join(names, ", ")));
  return chosen - names.begin();
}

void Settings::refuse(const char* key, nb::handle value, const std::string& wanted) {
  throw SettingError(fmt::format("{} must be {}, not {}", key, wanted, nb::repr(value).c_str()));
}

Session::Session(const nb::dict& settings) : context_(context_options(Settings(settings))) {}

TableSchema to_schema(const nb::dict& fields) {
  const auto texts = [&](const char* key) {
    return nb::cast<std::vector<std::string>>(fields.get(key, nb::list()));
  };
  TableSchema schema{.feature_names = texts("feature_names"),
                     .target_names = texts("target_names"),
                     .classes = texts("classes")};
  schema.missing_markers = texts("missing_markers");
  for (const nb::handle encoding : fields.get("encodings", nb::list())) {
    auto [levels, fill] = nb::cast<std::pair<std::vector<std::string>, double>>(encoding);
    schema.encodings.push_back({std::move(levels), fill});
  }
  Settings(fields).read("classes_are_numbers", schema.classes_are_numbers);
  return schema;
}

}  // namespace greedy::python
