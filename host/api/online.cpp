#include "greedy/online.hpp"

#include <utility>

#include "api/backends.hpp"
#include "api/checks.hpp"
#include "api/fault_guard.hpp"
#include "api/model_checks.hpp"
#include "api/online_settings.hpp"
#include "online/stream.hpp"

namespace greedy {
namespace {

std::shared_ptr<Backend> place(Context& context, const OnlineSettings& settings) {
  // F-OKR's rounds run on one block of a GPU, so only its features would gain.
  const double products = settings.feature_map == FeatureMap::nystroem || settings.method == OnlineMethod::ftl
                              ? settings.budget
                              : settings.features;
  const double per_row =
      settings.method == OnlineMethod::fokr ? 0 : static_cast<double>(settings.budget) * products;
  return context.backends().place_stream(per_row).shared_from_this();
}

}  // namespace

struct OnlineRegressor::Implementation {
  std::shared_ptr<Backend> backend;
  OnlineSettings settings;
  double feature_limit;
  Stream stream;
  TableSchema schema;
  FaultGuard guard;

  Implementation(Context& context, const OnlineSettings& chosen, View landmarks)
      : backend(place(context, chosen)),
        settings(chosen),
        feature_limit(largest_feature(chosen)),
        stream(*backend, chosen, import_landmarks(landmarks)) {}

  void check_rows(View x, const char* name = "x") const {
    check_shape(x, name, kAnySize, settings.features);
    check_values(*backend, x, name, feature_limit);
  }

  [[nodiscard]] Buffer<double> import_landmarks(View landmarks) const {
    if (landmarks.rows > 0) check_rows(landmarks, "landmarks");
    return import_view(*backend, landmarks);
  }

  /// Every row is checked before any is learned.
  void learn(View x, View y, std::optional<MutableView> predictions) {
    check_rows(x);
    check_shape(y, "y", x.rows, settings.outputs);
    check_values(*backend, y, "y", kLargestStreamValue);
    if (predictions) check_output(*backend, *predictions, x.rows, settings.outputs);
    guard.run([&] {
      stream.learn(x, y, predictions);
      backend->synchronize();
    });
  }
};

OnlineRegressor::OnlineRegressor(Context& context, Index features, const OnlineOptions& options) {
  const View landmarks =
      std::visit([](const auto& chosen) { return chosen.landmarks.value_or(View{}); }, options);
  implementation_ = std::make_unique<Implementation>(context, resolve(options, features), landmarks);
}

OnlineRegressor::OnlineRegressor(Context& context, const OnlineState& state) {
  StateTransfer restore = StateTransfer::restoring_from(state);
  OnlineSettings settings;
  transfer(settings, restore);
  implementation_ = std::make_unique<Implementation>(context, settings, View{});
  implementation_->stream.transfer(restore);
}

OnlineRegressor::OnlineRegressor(OnlineRegressor&&) noexcept = default;
OnlineRegressor& OnlineRegressor::operator=(OnlineRegressor&&) noexcept = default;
OnlineRegressor::~OnlineRegressor() = default;

void OnlineRegressor::predict_then_learn(View x, View y, MutableView predictions) {
  implementation_->learn(x, y, predictions);
}

void OnlineRegressor::learn(View x, View y) { implementation_->learn(x, y, std::nullopt); }

void OnlineRegressor::predict(View x, MutableView predictions) {
  implementation_->guard.check();
  implementation_->check_rows(x);
  check_output(*implementation_->backend, predictions, x.rows, outputs());
  implementation_->stream.predict(x, predictions);
  implementation_->backend->synchronize();
}

double OnlineRegressor::learn_one(std::span<const double> x, double y) {
  double prediction = 0;
  predict_then_learn(View(x).transposed(), row_major(&y, 1, 1), row_major(&prediction, 1, 1));
  return prediction;
}

double OnlineRegressor::predict_one(std::span<const double> x) {
  double prediction = 0;
  predict(View(x).transposed(), row_major(&prediction, 1, 1));
  return prediction;
}

Model OnlineRegressor::snapshot() const {
  implementation_->guard.check();
  ModelParameters parameters = implementation_->stream.snapshot();
  parameters.schema = implementation_->schema;
  return Model(std::move(parameters));
}

OnlineState OnlineRegressor::state() const {
  implementation_->guard.check();
  OnlineState state;
  StateTransfer save = StateTransfer::saving_to(state);
  transfer(implementation_->settings, save);
  implementation_->stream.transfer(save);
  return state;
}

OnlineMethod OnlineRegressor::method() const { return implementation_->settings.method; }
Device OnlineRegressor::device() const { return implementation_->backend->traits().device; }
Index OnlineRegressor::features() const { return implementation_->settings.features; }
Index OnlineRegressor::outputs() const { return implementation_->settings.outputs; }
Index OnlineRegressor::rows_seen() const { return implementation_->stream.rows_seen(); }
double OnlineRegressor::coverage() const { return implementation_->stream.coverage(); }

void OnlineRegressor::set_schema(TableSchema schema) {
  check_schema(schema, features(), outputs());
  implementation_->schema = std::move(schema);
}

}  // namespace greedy
