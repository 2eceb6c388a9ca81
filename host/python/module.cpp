// greedy_cuda._core: the public API, on arrays and dicts of settings. greedy_cuda/_core.pyi describes it.
#include "python/arguments.hpp"

namespace greedy::python {
namespace {

template <class Exception>
nb::object bind_error(nb::module_& module, const char* name, nb::handle bases, const char* meaning) {
  nb::object type = nb::exception<Exception>(module, name, bases);
  type.attr("__module__") = "greedy_cuda";
  type.attr("__doc__") = meaning;
  return type;
}

void bind_errors(nb::module_& module) {
  const nb::object base =
      bind_error<Error>(module, "Error", PyExc_Exception, "The base of the library's errors.");
  const auto also = [&](nb::handle builtin) { return nb::make_tuple(base, builtin); };
  bind_error<DataError>(module, "DataError", also(PyExc_ValueError), "The data cannot be used.");
  bind_error<SettingError>(module, "SettingError", also(PyExc_ValueError),
                           "A setting is impossible or unused.");
  bind_error<FileError>(module, "FileError", also(PyExc_OSError),
                        "A file cannot be read or written, or is damaged.");
  bind_error<MemoryError>(module, "MemoryError", also(PyExc_MemoryError), "The job does not fit in memory.");
  bind_error<DeviceError>(module, "DeviceError", also(PyExc_RuntimeError),
                          "The device is missing, or a call to it failed.");
}

nb::dict describe_devices() {
  nb::dict statuses;
  for (const DeviceStatus& status : devices())
    statuses[name(status.device)] = nb::make_tuple(status.available, status.description);
  return statuses;
}

}  // namespace
}  // namespace greedy::python

NB_MODULE(_core, module) {
  using namespace greedy::python;
  nb::set_leak_warnings(false);  // Daemon threads and caches may hold objects until the end.
  bind_errors(module);
  nb::class_<Session>(module, "Session").def(nb::init<const nb::dict&>());
  module.def("version", greedy::version);
  module.def("devices", describe_devices);
  bind_models(module);
  bind_streams(module);
  bind_operations(module);
}
