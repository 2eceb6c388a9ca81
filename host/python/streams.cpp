// Online learners and sketches. Each has a session of its own, since it shares the session's handles.
#include "python/arguments.hpp"

namespace greedy::python {
namespace {

template <class State>
class InSession {
 public:
  template <class Create>
  InSession(const nb::dict& settings, Create create) : session_(settings), state_(session_.run(create)) {}

  template <class Work>
  auto run(Work work) {
    return session_.run([&](Context&) { return work(state_); });
  }

  template <class Work>
  auto run_briefly(Work work) {
    return session_.run_briefly([&](Context&) { return work(state_); });
  }

 private:
  Session session_;
  State state_;
};

using Learner = InSession<OnlineRegressor>;
using Sketch = InSession<FrequentDirections>;

Learner* create_learner(const nb::dict& values, Index features, Index outputs,
                        const std::optional<Input>& landmarks) {
  const Settings settings(values);
  Ftl options{.kernel = settings.kernel().for_stream(), .landmarks = view(landmarks), .outputs = outputs};
  settings.read("budget", options.budget);
  settings.read("sketch_size", options.sketch_size);
  settings.read("step", options.step);
  settings.read("ridge", options.ridge);
  settings.read("drift", options.drift);
  settings.read("published", options.published);
  settings.read("expected_rows", options.expected_rows);
  settings.read("feature_map", options.feature_map);
  settings.read("fit_intercept", options.fit_intercept);
  settings.read("seed", options.seed);
  OnlineMethod method = OnlineMethod::ftl;
  settings.read("method", method);
  return new Learner(values, [&](Context& context) {
    return OnlineRegressor(context, features, frontend::for_method(options, method));
  });
}

void bind_learner(nb::module_& module) {
  using Row = std::vector<double>;
  nb::class_<Learner>(module, "Learner")
      .def_static("create", create_learner, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def_static("resume",
                  [](const nb::dict& settings, const std::filesystem::path& path) {
                    return new Learner(settings, [&](Context& context) { return resume(context, path); });
                  })
      .def_static("from_bytes",
                  [](const nb::dict& settings, const nb::bytes& bytes) {
                    const std::string_view content(bytes.c_str(), bytes.size());
                    return new Learner(settings,
                                       [&](Context& context) { return resume_bytes(context, content); });
                  })
      .def("to_bytes",
           [](Learner& self) {
             return to_python_bytes(self.run([](auto& learner) { return to_bytes(learner); }));
           })
      .def("save",
           [](Learner& self, const std::filesystem::path& path) {
             self.run([&](auto& learner) { save(learner, path); });
           })
      .def("learn", [](Learner& self, const Input& x,
                       const Input& y) { self.run([&](auto& learner) { learner.learn(view(x), view(y)); }); })
      .def("predict",
           [](Learner& self, const Input& x, const Output& out) {
             self.run([&](auto& learner) { learner.predict(view(x), view(out)); });
           })
      .def("predict_then_learn",
           [](Learner& self, const Input& x, const Input& y, const Output& out) {
             self.run([&](auto& learner) { learner.predict_then_learn(view(x), view(y), view(out)); });
           })
      .def("learn_one",
           [](Learner& self, const Row& x, double y) {
             return self.run_briefly([&](auto& learner) { return learner.learn_one(x, y); });
           })
      .def("predict_one",
           [](Learner& self, const Row& x) {
             return self.run_briefly([&](auto& learner) { return learner.predict_one(x); });
           })
      .def("snapshot", [](Learner& self) { return self.run(std::mem_fn(&OnlineRegressor::snapshot)); })
      .def("set_schema",
           [](Learner& self, const nb::dict& fields) {
             self.run([schema = to_schema(fields)](auto& learner) { learner.set_schema(schema); });
           })
      .def("method", [](Learner& self) { return name(self.run(std::mem_fn(&OnlineRegressor::method))); })
      .def("rows_seen", [](Learner& self) { return self.run(std::mem_fn(&OnlineRegressor::rows_seen)); });
  module.def("is_checkpoint", is_checkpoint);
}

Sketch* create_sketch(const nb::dict& values, Index columns) {
  Index size = 0;
  Settings(values).read("sketch_size", size);
  return new Sketch(values, [&](Context& context) { return FrequentDirections(context, columns, size); });
}

/// The rows and the error bound, of one moment.
nb::tuple state_of(Sketch& self) {
  auto [rows, columns, bound] = self.run([](const FrequentDirections& sketch) {
    return std::tuple(sketch.sketch(), static_cast<std::size_t>(sketch.columns()), sketch.error_bound());
  });
  return nb::make_tuple(to_array(rows, {rows.size() / columns, columns}), bound);
}

}  // namespace

void bind_streams(nb::module_& module) {
  bind_learner(module);
  nb::class_<Sketch>(module, "Sketch")
      .def_static("create", create_sketch)
      .def("merge",
           [](Sketch& self, const Input& rows, double error_bound) {
             self.run([&](auto& sketch) { sketch.merge(view(rows), error_bound); });
           })
      .def("state", state_of);
}

}  // namespace greedy::python
