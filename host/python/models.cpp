// Batch fits and the models that they return.
#include <algorithm>

#include "frontend/progress.hpp"
#include "python/arguments.hpp"

namespace greedy::python {
namespace {

using Rows = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Validation = std::optional<std::pair<Input, Input>>;

Auto read_options(const Settings& settings) {
  Auto options{.kernel = settings.kernel().for_fit()};
  settings.read("relative_gamma", options.relative_gamma);
  settings.read("ridge", options.ridge);
  settings.read("loss", options.loss);
  settings.read("atoms_per_step", options.atoms_per_step);
  settings.read("max_iterations", options.max_iterations);
  settings.read("max_centers", options.max_centers);
  settings.read("tolerance", options.tolerance);
  settings.read("max_error", options.max_error);
  settings.read("paper_rule_from", options.paper_rule_from);
  settings.read("weakness", options.weakness.values);
  settings.read("candidates", options.candidates);
  settings.read("refit", options.refit);
  settings.read("cutoff", options.cutoff);
  settings.read("fit_intercept", options.fit_intercept);
  settings.read("clip", options.clip);
  settings.read("clip_bound", options.clip_bound);
  settings.read("storage", options.storage);
  settings.read("seed", options.seed);
  return options;
}

/// One array for each field. The validation error is NaN where there is none.
nb::dict describe(const std::vector<Iteration>& history) {
  const auto column = [&](auto field) {
    std::vector<std::remove_cvref_t<std::invoke_result_t<decltype(field), const Iteration&>>> values(
        history.size());
    std::ranges::transform(history, values.begin(), field);
    return to_array(values);
  };
  nb::dict columns;
  columns["centers"] = column(&Iteration::centers);
  columns["train_rmse"] = column(&Iteration::train_rmse);
  columns["validation_rmse"] =
      column([](const Iteration& each) { return each.validation_rmse.value_or(NAN); });
  columns["seconds"] = column(&Iteration::seconds);
  return columns;
}

nb::dict describe(const Summary& summary, const Kernel& kernel) {
  nb::dict fields;
  fields["method"] = name(summary.method);
  fields["device"] = name(summary.device);
  fields["device_reason"] = summary.device_reason;
  fields["storage"] = name(summary.storage);
  fields["stop_reason"] = name(summary.stop_reason);
  fields["kernel"] = name(kernel.family);
  fields["gamma"] = kernel.gamma;
  fields["ridge"] = summary.ridge;
  fields["atoms_per_step"] = summary.atoms_per_step;
  fields["max_iterations"] = summary.max_iterations;
  fields["max_centers"] = summary.max_centers;
  fields["held_out_rows"] = summary.held_out_rows;
  fields["iterations"] = summary.iterations;
  fields["centers"] = summary.center_indices.size();
  fields["train_rmse"] = summary.train_rmse;
  fields["train_max_error"] = summary.train_max_error;
  fields["train_log_loss"] = summary.train_log_loss;
  fields["huber_thresholds"] = summary.huber_thresholds;
  fields["fit_seconds"] = summary.fit_seconds;
  fields["tuning_seconds"] = summary.tuning_seconds;
  fields["center_indices"] = to_array(summary.center_indices);
  fields["history"] = describe(summary.history);
  return fields;
}

/// Not C's standard error, which a notebook does not show.
void write_to_stderr(const std::string& text) {
  const nb::gil_scoped_acquire acquired;
  PySys_FormatStderr("%s", text.c_str());
  // A stream that cannot be flushed is no reason to lose the fit.
  if (!nb::steal(PyObject_CallMethod(PySys_GetObject("stderr"), "flush", nullptr)).is_valid()) PyErr_Clear();
}

/// With a `basis`, only the coefficients are fitted.
nb::tuple fit_model(Session& session, const nb::dict& values, const Input& x, const Input& y,
                    const std::optional<Input>& weights, const Validation& validation,
                    const std::optional<Input>& centers, const Model* basis) {
  const Settings settings(values);
  Auto options = read_options(settings);
  options.weights = view(weights);
  options.centers = view(centers);
  if (validation) options.validation = {view(validation->first), view(validation->second)};
  Method method = Method::automatic;
  settings.read("method", method);
  bool verbose = false;
  settings.read("verbose", verbose);

  frontend::ProgressDisplay display(write_to_stderr, /*on_terminal=*/true);
  if (verbose) {
    options.progress = [&](const Progress& progress) {
      display.show(progress);
      return true;
    };
  }
  FitResult result = session.run([&](Context& context) {
    return basis != nullptr ? refit(context, *basis, view(x), view(y), frontend::for_refit(options))
                            : fit(context, view(x), view(y), frontend::for_method(options, method));
  });
  const nb::dict summary = describe(result.summary, result.model.parameters().kernel);
  return nb::make_tuple(std::move(result.model), summary);
}

nb::dict describe(const Model& model) {
  const ModelParameters& parameters = model.parameters();
  const TableSchema& schema = parameters.schema;
  const auto centers = static_cast<std::size_t>(model.center_count());
  nb::list encodings;
  for (const ColumnEncoding& each : schema.encodings)
    encodings.append(nb::make_tuple(each.levels, each.fill));
  nb::dict fields;
  fields["centers"] = to_array(parameters.centers, {centers, parameters.scale.size()});
  fields["coefficients"] = to_array(parameters.coefficients, {centers, parameters.intercept.size()});
  fields["intercept"] = to_array(parameters.intercept);
  fields["labels"] = parameters.labels;
  fields["feature_names"] = schema.feature_names;
  fields["encodings"] = encodings;
  fields["missing_markers"] = schema.missing_markers;
  fields["classes"] = schema.classes;
  fields["classes_are_numbers"] = schema.classes_are_numbers;
  return fields;
}

nb::object jacobians(const Model& model, const Rows& points) {
  const std::size_t size = model.outputs() * model.features();
  std::vector<double> all(points.shape(0) * size);
  {
    const nb::gil_scoped_release released;
    for (std::size_t i = 0; i < points.shape(0); ++i) {
      model.jacobian({points.data() + i * points.shape(1), points.shape(1)}, {&all[i * size], size});
    }
  }
  return to_array(std::move(all),
                  {points.shape(0), static_cast<std::size_t>(model.outputs()), points.shape(1)});
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def_prop_ro("features", &Model::features)
      .def_prop_ro("outputs", &Model::outputs)
      .def("describe", [](const Model& model) { return describe(model); })
      .def("with_schema",
           [](const Model& model, const nb::dict& fields) { return model.with_schema(to_schema(fields)); })
      .def("predict",
           [](const Model& model, Session& session, const Input& x, const Output& out) {
             session.run([&](Context& context) { model.predict(context, view(x), view(out)); });
           })
      .def("predict_one",
           [](const Model& model, const std::vector<double>& point) {
             std::vector<double> values(model.outputs());
             model.predict_one(point, values);
             return values;
           })
      .def("jacobians", jacobians)
      .def("save", [](const Model& model, const std::filesystem::path& path) { save(model, path); })
      .def("to_c_header",
           [](const Model& model, const std::string& prefix) { return to_c_header(model, prefix); })
      .def("__getstate__", [](const Model& model) { return to_python_bytes(to_bytes(model)); })
      .def("__setstate__", [](Model* model, const nb::bytes& bytes) {
        new (model) Model(load_bytes({bytes.c_str(), bytes.size()}));
      });
  module.def("fit", fit_model, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none(),
             nb::arg().none(), nb::arg().none());
  module.def("load", load);
}

}  // namespace greedy::python
