// From Python's objects to the library's arguments.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <mutex>
#include <string>
#include <vector>

#include "frontend/settings.hpp"
#include "greedy/greedy.hpp"

namespace greedy::python {

namespace nb = nanobind;

/// Anything with the buffer protocol or DLPack, in host or CUDA memory.
using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;

/// A 1-D array is one column.
View view(const Input& array);
MutableView view(const Output& array);
std::optional<View> view(const std::optional<Input>& array);

/// A new NumPy array.
template <class T>
nb::object to_array(std::vector<T> values, std::initializer_list<std::size_t> shape) {
  return nb::ndarray<nb::numpy, T>(values.data(), shape).cast(nb::rv_policy::copy);
}

template <class T>
nb::object to_array(const std::vector<T>& values) {
  return to_array(values, {values.size()});
}

/// Settings by name. One that is absent or None keeps its default, and one of the wrong type throws
/// `SettingError`.
class Settings {
 public:
  explicit Settings(nb::dict values) : values_(std::move(values)) {}

  template <class T>
  void read(const char* key, T& setting) const {
    if (const nb::object value = values_.get(key, nb::none()); !value.is_none()) convert(key, value, setting);
  }

  [[nodiscard]] frontend::KernelArguments kernel() const;

 private:
  template <class T>
  static void convert(const char* key, nb::handle value, std::optional<T>& setting) {
    convert(key, value, setting.emplace());
  }

  template <class T>
  static void convert(const char* key, nb::handle value, T& setting) {
    if constexpr (std::is_enum_v<T>) {
      std::vector<std::string> names;
      while (std::string_view(name(T(names.size()))) != "unknown") names.emplace_back(name(T(names.size())));
      setting = T(choose(key, value, names));
    } else if (!nb::try_cast(value, setting)) {
      refuse(key, value, std::is_integral_v<T> ? "an integer" : "a number");
    }
  }

  static void convert(const char* key, nb::handle value, bool& setting);
  static void convert(const char* key, nb::handle value, std::vector<double>& setting);
  static std::size_t choose(const char* key, nb::handle value, const std::vector<std::string>& names);
  [[noreturn]] static void refuse(const char* key, nb::handle value, const std::string& wanted);

  nb::dict values_;
};

/// A context that any thread may use, and whose long calls heed Ctrl-C.
class Session {
 public:
  explicit Session(const nb::dict& settings);

  /// Returns work(context), which runs without the GIL.
  template <class Work>
  auto run(Work work) {
    const nb::gil_scoped_release released;
    const std::lock_guard lock(mutex_);
    return work(context_);
  }

  /// For work too short to repay giving up the GIL.
  template <class Work>
  auto run_briefly(Work work) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    return lock ? work(context_) : run(work);
  }

 private:
  std::recursive_mutex mutex_;  ///< A signal handler may call in again.
  Context context_;
};

void bind_models(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_operations(nb::module_& module);

/// From a dict with some of `TableSchema`'s fields.
TableSchema to_schema(const nb::dict& fields);

inline nb::bytes to_python_bytes(const std::string& bytes) { return nb::bytes(bytes.data(), bytes.size()); }

}  // namespace greedy::python
