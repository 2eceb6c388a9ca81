// Kernel operations and sparse coding.
#include <algorithm>

#include "python/arguments.hpp"

namespace greedy::python {
namespace {

/// Zeros, of atoms x signals.
using Coefficients = nb::ndarray<double, nb::ndim<2>, nb::device::cpu>;

SparseOptions read_sparse_options(const Settings& settings) {
  SparseOptions options;
  settings.read("method", options.method);
  settings.read("atoms_per_step", options.atoms_per_step);
  settings.read("max_atoms", options.max_atoms);
  settings.read("max_iterations", options.max_iterations);
  settings.read("tolerance", options.tolerance);
  settings.read("radius", options.radius);
  settings.read("weakness", options.weakness.values);
  settings.read("cutoff", options.cutoff);
  return options;
}

void scatter(const SparseCode& code, const Coefficients& out, std::size_t signal) {
  for (std::size_t i = 0; i < code.support.size(); ++i) out(code.support[i], signal) = code.coefficients[i];
}

nb::dict describe(const SparseCode& code) {
  nb::dict fields;
  fields["support"] = to_array(code.support);
  fields["residual_norms"] = to_array(code.residual_norms);
  fields["stop_reason"] = name(code.stop_reason);
  return fields;
}

nb::list code_signals(Session& session, const nb::dict& settings, const Input& dictionary,
                      const Input& signals, const Coefficients& out, bool summarize) {
  const SparseOptions options = read_sparse_options(Settings(settings));
  const std::vector<SparseCode> codes = session.run(
      [&](Context& context) { return sparse_code(context, view(dictionary), view(signals), options); });
  nb::list summaries;
  for (std::size_t i = 0; i < codes.size(); ++i) {
    scatter(codes[i], out, i);
    if (summarize) summaries.append(describe(codes[i]));
  }
  return summaries;
}

/// From any sequence. An array of doubles is spared a Python object for each.
bool read_numbers(nb::handle sequence, std::vector<double>& numbers) {
  nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu> array;
  if (!nb::try_cast(sequence, array, /*convert=*/false)) return nb::try_cast(sequence, numbers);
  numbers.assign(array.data(), array.data() + array.size());
  return true;
}

nb::dict minimize(Session& session, const nb::dict& settings, const Input& dictionary,
                  const nb::callable& objective, const Coefficients& out) {
  const SparseOptions options = read_sparse_options(Settings(settings));
  const auto evaluate = [&](std::span<const double> point, std::span<double> gradient) {
    const nb::gil_scoped_acquire acquired;
    std::pair<double, nb::object> result;
    std::vector<double> slopes;
    if (!nb::try_cast(objective(to_array(std::vector(std::from_range, point))), result) ||
        !read_numbers(result.second, slopes) || slopes.size() != gradient.size()) {
      throw DataError("the objective must return its value, and a gradient as long as the point");
    }
    std::ranges::copy(slopes, gradient.begin());
    return result.first;
  };
  const SparseMinimum minimum = session.run(
      [&](Context& context) { return sparse_minimize(context, view(dictionary), evaluate, options); });
  scatter(minimum, out, 0);
  nb::dict fields = describe(minimum);
  fields["objectives"] = to_array(minimum.objectives);
  return fields;
}

}  // namespace

void bind_operations(nb::module_& module) {
  module.def("kernel_matrix", [](Session& session, const nb::dict& settings, const Input& x, const Input& z,
                                 const Output& out) {
    const Kernel kernel = Settings(settings).kernel().make();
    session.run([&](Context& context) { kernel_matrix(context, kernel, view(x), view(z), view(out)); });
  });
  module.def("kernel_product", [](Session& session, const nb::dict& settings, const Input& x, const Input& z,
                                  const Input& v, const Output& out) {
    const Kernel kernel = Settings(settings).kernel().make();
    session.run(
        [&](Context& context) { kernel_product(context, kernel, view(x), view(z), view(v), view(out)); });
  });
  module.def("top_indices", [](Session& session, const Input& scores, Index count) {
    return to_array(session.run([&](Context& context) { return top_indices(context, view(scores), count); }));
  });
  module.def("sparse_code", code_signals);
  module.def("sparse_minimize", minimize);
  module.def("coherence", [](Session& session, const Input& dictionary) {
    return session.run([&](Context& context) { return coherence(context, view(dictionary)); });
  });
  module.def("admissible_atoms_per_step", admissible_atoms_per_step);
  module.def("error_constant", error_constant);
}

}  // namespace greedy::python
