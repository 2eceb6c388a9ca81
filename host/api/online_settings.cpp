#include "api/online_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>
#include <cmath>

#include "api/checks.hpp"
#include "greedy/error.hpp"
#include "greedy/fit.hpp"
#include "kernel/scaled_kernel.hpp"

namespace greedy {
namespace {

constexpr Index kDefaultBudget = 256;
constexpr Index kDefaultSketchSize = 16;
constexpr double kDefaultRidge = 0.1;
constexpr double kDefaultNogdStep = 0.3;

void check_all_used(OnlineMethod method, const Ftl& options) {
  using enum OnlineMethod;
  const auto only_for = [&](bool given, const char* setting, std::initializer_list<OnlineMethod> users) {
    if (given && !std::ranges::contains(users, method)) {
      throw SettingError(fmt::format("{} does not use {}", name(method), setting));
    }
  };
  only_for(options.sketch_size.has_value(), "sketch_size", {sokr, sketched_ftl});
  only_for(options.step.has_value(), "step", {sokr, fokr, nogd});
  only_for(options.ridge.has_value(), "ridge", {ftl, sketched_ftl});
  only_for(options.drift.has_value(), "drift", {ftl});
  only_for(options.published, "published", {sokr});
  require(!options.expected_rows || (options.published && !options.step),
          "expected_rows only sets the default step of published sokr");
  require(!options.published || options.step || options.expected_rows,
          "published sokr needs a step, or expected_rows to derive it from");
  require(!options.landmarks || !options.budget, "give landmarks or a budget, not both");
  require(!options.landmarks || options.feature_map == FeatureMap::nystroem,
          "fourier features use no landmarks");
}

void check(const OnlineSettings& settings) {
  check_count("features", settings.features);
  check_kernel(settings.kernel, settings.features);
  check_count("outputs", settings.outputs);
  check_count(settings.given_landmarks ? "the number of landmarks" : "budget", settings.budget);
  check_count("sketch_size", settings.sketch_size);
  // From 2 on, a gradient step overshoots by more than it gains.
  check_range("step", settings.step, "in (0, 2)", [](double value) { return value > 0 && value < 2; });
  check_range("ridge", settings.ridge, "from 1e-8 to 1e100",
              [](double value) { return value >= 1e-8 && value <= 1e100; });
  check_range("drift", settings.drift, "from 0 to 1e8",
              [](double value) { return value >= 0 && value <= 1e8; });

  const Kernel& kernel = settings.kernel;
  require(is_positive_definite(kernel),
          "online learning needs a positive definite kernel: a radial one, or polynomial with offset >= 0");
  if (settings.feature_map == FeatureMap::fourier &&
      (kernel.family == KernelFamily::polynomial || kernel.family == KernelFamily::wendland)) {
    throw SettingError(fmt::format("the {} kernel has no fourier features", name(kernel.family)));
  }
  if (is_radial(kernel.family)) return;
  require(kernel.has_width(), "online learning with the polynomial kernel needs a gamma or length scales");
  require(largest_feature(settings) > 0, "the polynomial kernel is too large; lower its degree or offset");
}

template <OnlineMethod kMethod>
OnlineSettings with_defaults(const LearnerOptions<kMethod>& options, Index features) {
  check_all_used(kMethod, options.template as<OnlineMethod::ftl>());
  check_count("expected_rows", options.expected_rows);
  const double usual_step =
      kMethod == OnlineMethod::nogd ? kDefaultNogdStep : 1 / std::sqrt(options.expected_rows.value_or(1));
  return {.method = kMethod,
          .feature_map = options.feature_map,
          .kernel = options.kernel,
          .features = features,
          .outputs = options.outputs,
          .budget = options.landmarks ? options.landmarks->rows : options.budget.value_or(kDefaultBudget),
          .sketch_size = options.sketch_size.value_or(kDefaultSketchSize),
          .step = options.step.value_or(usual_step),
          .ridge = options.ridge.value_or(kDefaultRidge),
          .drift = options.drift,
          .published = options.published,
          .given_landmarks = options.landmarks.has_value(),
          .fit_intercept = options.fit_intercept,
          .seed = options.seed};
}

}  // namespace

OnlineSettings resolve(const OnlineOptions& options, Index features) {
  const OnlineSettings settings =
      std::visit([&](const auto& chosen) { return with_defaults(chosen, features); }, options);
  check(settings);
  return settings;
}

void transfer(OnlineSettings& settings, StateTransfer state) {
  state.field("settings.method", settings.method, OnlineMethod::sketched_ftl);
  state.field("settings.feature_map", settings.feature_map, FeatureMap::fourier);
  state.field("settings.kernel", settings.kernel.family, kKernelFamilies.back());
  state.field("settings.gamma", settings.kernel.gamma);
  state.list("settings.length_scales", settings.kernel.length_scales);
  state.field("settings.degree", settings.kernel.degree, INT_MAX);
  state.field("settings.offset", settings.kernel.offset);
  state.field("settings.features", settings.features, kLargestCount);
  state.field("settings.outputs", settings.outputs, kLargestCount);
  state.field("settings.budget", settings.budget, kLargestCount);
  state.field("settings.sketch_size", settings.sketch_size, kLargestCount);
  state.field("settings.step", settings.step);
  state.field("settings.ridge", settings.ridge);
  state.field("settings.drift", settings.drift);
  state.field("settings.published", settings.published, true);
  state.field("settings.given_landmarks", settings.given_landmarks, true);
  state.field("settings.fit_intercept", settings.fit_intercept, true);

  auto high = static_cast<std::uint32_t>(settings.seed >> 32);
  auto low = static_cast<std::uint32_t>(settings.seed);
  state.field("settings.seed_high", high, UINT32_MAX);
  state.field("settings.seed_low", low, UINT32_MAX);
  settings.seed = std::uint64_t{high} << 32 | low;
  check(settings);
}

double largest_feature(const OnlineSettings& settings) {
  const Kernel& kernel = settings.kernel;
  if (kernel.family != KernelFamily::polynomial) return kLargestStreamValue;
  // With kernel(x, x) much above this, the ridge would be lost in the rounding of recursive least squares.
  const double largest_kernel = settings.follows_leader()
                                    ? 1e12 * std::min(settings.ridge, 1 / (1 + settings.drift.value_or(0)))
                                    : kLargestStreamValue;
  const double largest_product =
      std::pow(std::min(largest_kernel, kLargestStreamValue), 1.0 / kernel.degree) - kernel.offset;
  const ScaledKernel scaled = ScaledKernel::as_given(kernel, settings.features);
  return std::min(std::sqrt(std::max(largest_product, 0.0) / scaled.kernel.gamma.value_or(1) /
                            static_cast<double>(settings.features)) /
                      std::ranges::max(scaled.scale),
                  kLargestStreamValue);
}

}  // namespace greedy
