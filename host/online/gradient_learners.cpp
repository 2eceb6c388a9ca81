// The learners of the SOKR paper. Their rounds are in "backend/routines.hpp".
#include <algorithm>
#include <cmath>

#include "greedy/error.hpp"
#include "online/learner.hpp"
#include "online/sketch.hpp"

namespace greedy {
namespace {

/// A += sum phi phi'
void add_curvature(Backend& backend, const Batch& batch, Matrix<double> curvature) {
  backend.multiply(Product<double>{
      .a = batch.features, .b = batch.features, .out = curvature, .beta = 1, .transpose_b = Transpose::yes});
}

/// q += sum y phi
void add_moments(Backend& backend, const Batch& batch, Matrix<double> moments) {
  backend.multiply(Product<double>{.a = batch.features, .b = batch.targets, .out = moments, .beta = 1});
}

class NogdLearner final : public TwoPhaseLearner {
 public:
  NogdLearner(Backend& backend, const OnlineSettings& settings)
      : TwoPhaseLearner(backend, settings), step_(settings.step) {}

  void learn(const Batch& batch) override {
    backend_.run(routines::GradientDescent{batch.with(weights_), step_size(step_)});
  }

 private:
  void observe(const Batch& /*batch*/) override {}

  double step_;
};

class FokrLearner final : public TwoPhaseLearner {
 public:
  FokrLearner(Backend& backend, const OnlineSettings& settings)
      : TwoPhaseLearner(backend, settings),
        step_(settings.step),
        curvature_(zeros(backend, settings.size(), settings.size())),
        moments_(zeros(backend, settings.size(), settings.outputs)),
        scratch_(backend, settings.size()) {}

  void learn(const Batch& batch) override {
    backend_.run(routines::AveragedGradient{batch.with(weights_), step_size(step_), batch.seen, curvature_,
                                            moments_, scratch_});
  }

  void transfer(StateTransfer& state) override {
    TwoPhaseLearner::transfer(state);
    state.field("curvature", backend_, curvature_);
    state.field("moments", backend_, moments_);
  }

 private:
  void observe(const Batch& batch) override {
    add_curvature(backend_, batch, curvature_);
    add_moments(backend_, batch, moments_);
  }

  double step_;
  Buffer<double> curvature_;
  Buffer<double> moments_;
  Buffer<double> scratch_;
};

class SokrLearner final : public TwoPhaseLearner {
 public:
  SokrLearner(Backend& backend, const OnlineSettings& settings)
      : TwoPhaseLearner(backend, settings),
        step_(settings.step),
        sketch_(backend, settings.size(), settings.sketch_size, {}),
        gradient_(zeros(backend, settings.size(), settings.outputs)),
        last_rate_(zeros(backend, 1)),
        scratch_(backend, sketch_.capacity(), 3 * settings.outputs + 1) {
    if (!settings.collects_support()) return;
    support_curvature_ = zeros(backend, settings.size(), settings.size());
    support_moments_ = zeros(backend, settings.size(), settings.outputs);
  }

  void learn(const Batch& batch) override {
    sketch_.update(view_of(backend_, batch.features), [&](Index first, Index count) {
      const Batch part = batch.part(first, count);
      backend_.run(routines::CorrectedSokr{part.with(weights_), step_size(step_), part.seen,
                                           sketch_.size() - count, sketch_.rows(), sketch_.gram(),
                                           sketch_.shrinkage(), gradient_, last_rate_, scratch_});
    });
  }

  void transfer(StateTransfer& state) override {
    TwoPhaseLearner::transfer(state);
    sketch_.transfer(state);
    state.field("gradient", backend_, gradient_);
    state.field("last_rate", backend_, last_rate_);
    state.field("curvature", backend_, support_curvature_);
    state.field("moments", backend_, support_moments_);
  }

 private:
  /// No shrink may change the gradient at the weights with which the rounds begin, so that gradient is the
  /// exact A w - q.
  void observe(const Batch& batch) override {
    sketch_.update(view_of(backend_, batch.features));
    add_curvature(backend_, batch, support_curvature_);
    add_moments(backend_, batch, support_moments_);
    copy(backend_, support_moments_, gradient_);
    backend_.multiply(Product<double>{.a = support_curvature_, .b = weights_, .out = gradient_, .beta = -1});
  }

  double step_;
  Sketch sketch_;
  Buffer<double> gradient_;
  Buffer<double> last_rate_;
  Buffer<double> scratch_;
  Buffer<double> support_curvature_;
  Buffer<double> support_moments_;
};

/// Directions outside the sketch feel q and no restoring force, so the weights grow with the rounds.
class PublishedSokrLearner final : public TwoPhaseLearner {
 public:
  PublishedSokrLearner(Backend& backend, const OnlineSettings& settings)
      : TwoPhaseLearner(backend, settings),
        step_(settings.step),
        sketch_(backend, settings.size(), settings.sketch_size, {SketchBuffer::per_row, Shrink::svd}),
        moments_(zeros(backend, settings.size(), settings.outputs)),
        scratch_(backend, sketch_.capacity()) {}

  void learn(const Batch& batch) override {
    for (Index i = 0; i < batch.rows(); ++i) {
      const Batch row = batch.part(i, 1);
      sketch_.update(view_of(backend_, row.features));
      backend_.run(routines::PublishedSokr{row.with(weights_), step_size(step_), row.seen, sketch_.size(),
                                           sketch_.rows(), moments_, scratch_});
    }
    if (!std::isfinite(squared_norm(backend_, weights_))) {
      throw Error("SOKR as published has diverged; lower the step, or use the corrected form");
    }
  }

  void transfer(StateTransfer& state) override {
    TwoPhaseLearner::transfer(state);
    sketch_.transfer(state);
    state.field("moments", backend_, moments_);
  }

 private:
  void observe(const Batch& batch) override {
    sketch_.update(view_of(backend_, batch.features));
    add_moments(backend_, batch, moments_);
  }

  double step_;
  Sketch sketch_;
  Buffer<double> moments_;
  Buffer<double> scratch_;
};

}  // namespace

std::unique_ptr<Learner> make_gradient_learner(Backend& backend, const OnlineSettings& settings) {
  if (settings.method == OnlineMethod::nogd) return std::make_unique<NogdLearner>(backend, settings);
  if (settings.method == OnlineMethod::fokr) return std::make_unique<FokrLearner>(backend, settings);
  if (settings.published) return std::make_unique<PublishedSokrLearner>(backend, settings);
  return std::make_unique<SokrLearner>(backend, settings);
}

}  // namespace greedy
