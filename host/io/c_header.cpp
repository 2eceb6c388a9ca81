// A model as a self-contained C header.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>
#include <span>

#include "greedy/error.hpp"
#include "greedy/fit.hpp"

namespace greedy {
namespace {

constexpr const char* kHeader =
    R"(/* A kernel model with {centers} centers and the {family} kernel, exported by libgreedy_cuda {version}.
 * It is C99 and C++, needs only libm, allocates nothing, and may be called from many threads.
 *
 *   {name}_predict(x, y)         {prediction} for the features x, in the units of the training data
 *   {name}_jacobian(x, matrix)   its derivatives: outputs x features, row by row; zero where y is truncated
 *   {name}_feature_name(i)       "column=level" is 1 if that column holds that level, and otherwise 0
 *   {name}_fill_value(i)         what the training table had in the place of a missing value, or NAN
 */
#ifndef {NAME}_GREEDY_H
#define {NAME}_GREEDY_H

#include <math.h>

#define {NAME}_FEATURES {features}
#define {NAME}_OUTPUTS {outputs}
#define {NAME}_DIMENSIONS {dimensions}
#define {NAME}_CENTERS {centers}

static const double {name}_shift[{NAME}_FEATURES] = {shift};
static const double {name}_scale[{NAME}_FEATURES] = {scale};{metric}
static const double {name}_centers[{NAME}_CENTERS][{NAME}_DIMENSIONS] = {mapped_centers};
static const double {name}_coefficients[{NAME}_CENTERS][{NAME}_OUTPUTS] = {coefficients};
static const double {name}_intercept[{NAME}_OUTPUTS] = {intercept};
static const double {name}_lower[{NAME}_OUTPUTS] = {lower};
static const double {name}_upper[{NAME}_OUTPUTS] = {upper};

static inline const char* {name}_feature_name(int feature) {{
  static const char* const names[{NAME}_FEATURES] = {{
    {names}}};
  return names[feature];
}}

static inline double {name}_fill_value(int feature) {{
  static const double values[{NAME}_FEATURES] = {fills};
  return values[feature];
}}

/* The coordinates in which the centers are stored. */
static inline void {name}_map(const double* x, double* u) {{
  for (int k = 0; k < {NAME}_DIMENSIONS; ++k) u[k] = 0;
  for (int i = 0; i < {NAME}_FEATURES; ++i) {{
    const double scaled = (x[i] - {name}_shift[i]) * {name}_scale[i];
    {map}
  }}
}}

/* The kernel between u and the center c. `slope` receives its derivative in a. */
static inline double {name}_kernel(const double* u, const double* c, double* slope) {{
  double a = 0;
  for (int k = 0; k < {NAME}_DIMENSIONS; ++k) a += {term};
  a = {argument};
  {profile}
}}

static inline void {name}_sum(const double* u, double* y) {{
  for (int output = 0; output < {NAME}_OUTPUTS; ++output) y[output] = 0;
  for (int j = 0; j < {NAME}_CENTERS; ++j) {{
    double slope;
    const double value = {name}_kernel(u, {name}_centers[j], &slope);
    for (int output = 0; output < {NAME}_OUTPUTS; ++output) y[output] += value * {name}_coefficients[j][output];
  }}
  for (int output = 0; output < {NAME}_OUTPUTS; ++output) y[output] += {name}_intercept[output];
}}

static inline void {name}_predict(const double* x, double* y) {{
  double u[{NAME}_DIMENSIONS];
  {name}_map(x, u);
  {name}_sum(u, y);
  for (int output = 0; output < {NAME}_OUTPUTS; ++output) {{
    if (y[output] < {name}_lower[output]) y[output] = {name}_lower[output];
    if (y[output] > {name}_upper[output]) y[output] = {name}_upper[output];
  }}
}}

static inline void {name}_jacobian(const double* x, double* matrix) {{
  double u[{NAME}_DIMENSIONS];
  double y[{NAME}_OUTPUTS];
  double along[{NAME}_OUTPUTS][{NAME}_DIMENSIONS] = {{{{0}}}};
  {name}_map(x, u);
  {name}_sum(u, y);
  for (int j = 0; j < {NAME}_CENTERS; ++j) {{
    const double* c = {name}_centers[j];
    double slope;
    {name}_kernel(u, c, &slope);
    for (int output = 0; output < {NAME}_OUTPUTS; ++output) {{
      const double weight = {factor} * slope * {name}_coefficients[j][output];
      for (int k = 0; k < {NAME}_DIMENSIONS; ++k) along[output][k] += weight * {direction};
    }}
  }}
  for (int output = 0; output < {NAME}_OUTPUTS; ++output) {{
    const int truncated = y[output] < {name}_lower[output] || y[output] > {name}_upper[output];
    for (int i = 0; i < {NAME}_FEATURES; ++i) {{
      double sum = 0;
      {pull_back}
      matrix[output * {NAME}_FEATURES + i] = truncated ? 0 : sum * {name}_scale[i];
    }}
  }}
}}

#endif
)";

/// Statements that set *slope and return the value, where a is r^2, or offset + gamma <u, c>.
std::string profile(const Kernel& kernel) {
  switch (kernel.family) {
    case KernelFamily::gaussian:
      return R"(const double value = exp(-a / 2);
  *slope = -value / 2;
  return value;)";
    case KernelFamily::multiscale:
      return R"(const double narrow = exp(-a / 2), middle = exp(-a / 20), wide = exp(-a / 200);
  *slope = -(narrow + middle / 10 + wide / 100) / 6;
  return (narrow + middle + wide) / 3;)";
    case KernelFamily::matern12:
      return R"(const double r = sqrt(a), value = exp(-r);
  *slope = -value * r / (2 * (a + 5e-23)); /* Smoothed to zero at the cusp. */
  return value;)";
    case KernelFamily::matern32:
      return R"(const double s = sqrt(3 * a), decay = exp(-s);
  *slope = -1.5 * decay;
  return (1 + s) * decay;)";
    case KernelFamily::matern52:
      return R"(const double s = sqrt(5 * a), decay = exp(-s);
  *slope = -5 * (1 + s) * decay / 6;
  return (1 + s + s * s / 3) * decay;)";
    case KernelFamily::inverse_multiquadric:
      return R"(const double value = 1 / sqrt(1 + a);
  *slope = -value * value * value / 2;
  return value;)";
    case KernelFamily::wendland:
      return fmt::format(R"(const double p = {}, r = a > 1 ? 1 : sqrt(a), power = pow(1 - r, p - 1);
  *slope = -p * (p + 1) * power / 2;
  return power * (1 - r) * (1 + p * r);)",
                         kernel.degree);
    case KernelFamily::cosine:
      return R"(*slope = -sin(a);
  return cos(a);)";
    case KernelFamily::polynomial: break;
  }
  return fmt::format(R"(const double p = {}, power = pow(a, p - 1);
  *slope = p * power;
  return power * a;)",
                     kernel.degree);
}

std::string literal(double value) {
  if (std::isnan(value)) return "(double)NAN";
  if (std::isinf(value)) return value > 0 ? "HUGE_VAL" : "-HUGE_VAL";
  // An integer would have to be converted, and might not fit.
  const std::string digits = fmt::format("{}", value);
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::string initializer(std::span<const double> values) {
  constexpr std::size_t kPerLine = 8;
  std::string text = "{";
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += (i == 0 ? "" : i % kPerLine == 0 ? ",\n   " : ", ") + literal(values[i]);
  }
  return text + "}";
}

std::string initializer(std::span<const double> values, Index columns) {
  std::string text = "{";
  for (; !values.empty(); values = values.subspan(columns))
    text += "\n  " + initializer(values.first(columns)) + ",";
  return text + "\n}";
}

/// Names come from files. In octal, nothing in them can end the string or form a trigraph.
std::string string_literal(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    quoted += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return quoted + '"';
}

struct FeatureList {
  std::vector<std::string> names;
  std::vector<double> fills;
};

FeatureList list_features(const Model& model) {
  const TableSchema& schema = model.parameters().schema;
  FeatureList list;
  for (std::size_t column = 0; std::ssize(list.names) < model.features(); ++column) {
    const std::string name =
        schema.feature_names.empty() ? fmt::format("feature {}", column + 1) : schema.feature_names[column];
    const ColumnEncoding encoding =
        schema.encodings.empty() ? ColumnEncoding{.fill = NAN} : schema.encodings[column];
    if (encoding.levels.empty()) list.names.push_back(string_literal(name));
    for (const std::string& level : encoding.levels)
      list.names.push_back(string_literal(fmt::format("{}={}", name, level)));
    list.fills.resize(list.names.size(), encoding.levels.empty() ? encoding.fill : 0);
  }
  return list;
}

/// In the order of operations of the exported map, so that a point at a center is exactly there.
std::vector<double> map_centers(const ModelParameters& model, Index dimensions) {
  const Index features = std::ssize(model.scale);
  std::vector<double> mapped(std::ssize(model.centers) / features * dimensions);
  for (Index entry = 0; entry < std::ssize(model.centers); ++entry) {
    const Index i = entry % features;
    double* u = &mapped[entry / features * dimensions];
    const double scaled = (model.centers[entry] - model.shift[i]) * model.scale[i];
    if (model.metric.empty()) u[i] = scaled;
    for (Index k = 0; k < dimensions && !model.metric.empty(); ++k)
      u[k] += scaled * model.metric[i * dimensions + k];
  }
  return mapped;
}

}  // namespace

std::string to_c_header(const Model& model, std::string_view prefix) {
  if (!std::regex_match(prefix.begin(), prefix.end(), std::regex("[A-Za-z][A-Za-z0-9_]{0,99}"))) {
    throw SettingError(
        fmt::format("the prefix must be a C identifier that starts with a letter, not \"{}\"", prefix));
  }
  std::string upper(prefix);
  std::ranges::transform(upper, upper.begin(),
                         [](char c) { return c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c; });

  const ModelParameters& p = model.parameters();
  const bool has_metric = !p.metric.empty();
  const Index dimensions = has_metric ? std::ssize(p.metric) / model.features() : model.features();
  // C has no empty arrays, so a constant model gets one center without weight.
  const Index centers = std::max<Index>(model.center_count(), 1);
  std::vector<double> mapped = map_centers(p, dimensions);
  std::vector<double> coefficients = p.coefficients;
  mapped.resize(centers * dimensions);
  coefficients.resize(centers * model.outputs());

  const double gamma = p.kernel.gamma.value();
  const bool radial = p.kernel.family != KernelFamily::polynomial && p.kernel.family != KernelFamily::cosine;
  // The cap keeps an infinite distance from making NaN of a kernel that has vanished.
  const std::string argument = radial ? fmt::format("{0} * a > 1e300 ? 1e300 : {0} * a", literal(2 * gamma))
                                      : fmt::format("{} + {} * a", literal(p.kernel.offset), literal(gamma));
  const auto over_metric = [&](const char* statement) {
    return fmt::format("for (int k = 0; k < {}_DIMENSIONS; ++k) {} * {}_metric[i][k];", upper, statement,
                       prefix);
  };
  const std::string metric =
      fmt::format("\nstatic const double {0}_metric[{1}_FEATURES][{1}_DIMENSIONS] = {2};", prefix, upper,
                  initializer(p.metric, dimensions));
  const FeatureList features = list_features(model);

  using fmt::arg;
  return fmt::format(
      fmt::runtime(kHeader), arg("name", prefix), arg("NAME", upper), arg("version", version()),
      arg("family", name(p.kernel.family)),
      arg("prediction", p.labels.empty() ? "the prediction" : "the log odds"),
      arg("features", model.features()), arg("outputs", model.outputs()), arg("dimensions", dimensions),
      arg("centers", centers), arg("shift", initializer(p.shift)), arg("scale", initializer(p.scale)),
      arg("metric", has_metric ? metric : ""), arg("mapped_centers", initializer(mapped, dimensions)),
      arg("coefficients", initializer(coefficients, model.outputs())),
      arg("intercept", initializer(p.intercept)), arg("lower", initializer(p.lower)),
      arg("upper", initializer(p.upper)), arg("names", fmt::to_string(fmt::join(features.names, ",\n    "))),
      arg("fills", initializer(features.fills)),
      arg("map", has_metric ? over_metric("u[k] += scaled") : "u[i] = scaled;"),
      arg("pull_back", has_metric ? over_metric("sum += along[output][k]") : "sum += along[output][i];"),
      arg("term", radial ? "(u[k] - c[k]) * (u[k] - c[k])" : "u[k] * c[k]"), arg("argument", argument),
      arg("profile", profile(p.kernel)), arg("factor", literal(radial ? 4 * gamma : gamma)),
      arg("direction", radial ? "(u[k] - c[k])" : "c[k]"));
}

}  // namespace greedy
