// Following the leader: the weights are the ridge solution on all rows so far.
#include <algorithm>
#include <array>

#include "online/covariance.hpp"
#include "online/learner.hpp"
#include "online/sketch.hpp"

namespace greedy {
namespace {

/// Recursive least squares for one or several rates of drift, a block of rows at a time. Each rate is an
/// expert with its own weights and inverse covariance P. Several are mixed by their recent losses.
class FtlLearner final : public Learner {
 public:
  FtlLearner(Backend& backend, const OnlineSettings& settings)
      : Learner(backend, settings),
        drifts_(settings.drift ? std::vector{*settings.drift} : std::vector(std::from_range, kDrifts)),
        // Longer blocks make better matrix products, but a block's rounds cost its length cubed.
        block_(std::clamp<Index>(round_up(settings.size() / 8, 16), 16, 128)),
        matrices_(zeros(backend, settings.size(), settings.size() * experts())),
        gains_(backend, settings.size(), block_),
        gram_(backend, block_, block_),
        inverse_(zeros(backend, block_, block_)),
        scratch_(backend, block_, settings.outputs + 1) {
    for (Index expert = 0; expert < experts(); ++expert) {
      covariances_
          .emplace_back(backend, matrices_.column_range(expert * settings.size(), settings.size()), block_)
          .add_to_diagonal(1 / settings.ridge);
    }
    if (experts() == 1) return;
    expert_weights_ = zeros(backend, settings.size(), settings.outputs * experts());
    expert_predictions_ = Buffer<double>(backend, backend.traits().batch_rows, settings.outputs * experts());
    losses_ = zeros(backend, experts(), settings.outputs);
  }

  void learn(const Batch& batch) override {
    if (experts() == 1) return follow(batch, 0, weights_);
    const Index outputs = weights_.columns();
    for (Index expert = 0; expert < experts(); ++expert) {
      Batch own = batch;
      own.predictions = expert_predictions_.head(batch.rows()).column_range(expert * outputs, outputs);
      follow(own, expert, expert_weights_.column_range(expert * outputs, outputs));
    }
    backend_.run(routines::MixExperts{batch.with(weights_), expert_predictions_, expert_weights_, losses_});
  }

  /// A coordinate is zero until its landmark arrives, so the exact leader needs no phase of its own.
  void learn_support(const Batch& batch) override { learn(batch); }

  void transfer(StateTransfer& state) override {
    Learner::transfer(state);
    for (Covariance& covariance : covariances_) covariance.settle();
    state.field("covariances", backend_, matrices_);
    state.field("expert_weights", backend_, expert_weights_);
    state.field("expert_losses", backend_, losses_);
  }

 private:
  static constexpr std::array<double, routines::MixExperts::kExperts> kDrifts{0, 1e-3, 0.1};

  [[nodiscard]] Index experts() const { return std::ssize(drifts_); }

  void follow(const Batch& batch, Index expert, Matrix<double> weights) {
    for (Index first = 0; first < batch.rows(); first += block_) {
      learn_block(batch.part(first, std::min(block_, batch.rows() - first)), drifts_[expert],
                  covariances_[expert], weights);
    }
  }

  // U = P Phi;  R'R = I + U'Phi;  the rounds;  Z = U R^-1;  P -= Z Z'.
  void learn_block(const Batch& block, double drift, Covariance& covariance, Matrix<double> weights) {
    const Index rows = block.rows();
    const Matrix<double> gains = gains_.column_range(0, rows);
    covariance.multiply(block.features, gains);
    if (drift > 0) {
      backend_.for_each(gains.rows(), rows, maps::AddDrift{block.features, drift, gains});
      covariance.add_to_diagonal(static_cast<double>(rows) * drift);
    }
    backend_.multiply(Product<double>{gains, block.features, gram_.corner(rows), Transpose::yes});
    backend_.run(
        routines::LeastSquares{block.with(weights), 0, 0, 1, nullptr, gram_, gains, inverse_, scratch_});
    backend_.multiply(Product<double>{gains, inverse_.corner(rows), covariance.subtract_outer(rows)});
  }

  std::vector<double> drifts_;
  Index block_;
  Buffer<double> matrices_;
  std::vector<Covariance> covariances_;
  Buffer<double> gains_;
  Buffer<double> gram_;
  Buffer<double> inverse_;
  Buffer<double> scratch_;
  Buffer<double> expert_weights_;
  Buffer<double> expert_predictions_;
  Buffer<double> losses_;
};

/// The same rounds with H = B'B + (ridge + sqrt(Delta) / 4) I. By Woodbury's identity they need only the
/// Cholesky factor of the sketch's Gram matrix, which grows with it until the next shrink.
class SketchedFtlLearner final : public TwoPhaseLearner {
 public:
  SketchedFtlLearner(Backend& backend, const OnlineSettings& settings)
      : TwoPhaseLearner(backend, settings),
        ridge_(settings.ridge),
        sketch_(backend, settings.size(), settings.sketch_size, {}),
        inverse_(zeros(backend, sketch_.capacity(), sketch_.capacity())),
        scratch_(backend, sketch_.capacity(), settings.outputs + 1) {}

  void learn(const Batch& batch) override {
    sketch_.update(view_of(backend_, batch.features), [&](Index first, Index count) {
      backend_.run(routines::LeastSquares{batch.part(first, count).with(weights_), factored_,
                                          sketch_.size() - count, ridge_, Elements(sketch_.shrinkage()).data,
                                          sketch_.gram(), sketch_.rows(), inverse_, scratch_});
      factored_ = sketch_.room() == 0 ? 0 : sketch_.size();
    });
  }

  void transfer(StateTransfer& state) override {
    TwoPhaseLearner::transfer(state);
    sketch_.transfer(state);
  }

 private:
  void observe(const Batch& batch) override { sketch_.update(view_of(backend_, batch.features)); }

  double ridge_;
  Sketch sketch_;
  Buffer<double> inverse_;
  Buffer<double> scratch_;
  Index factored_ = 0;
};

}  // namespace

std::unique_ptr<Learner> make_least_squares_learner(Backend& backend, const OnlineSettings& settings) {
  if (settings.method == OnlineMethod::ftl) return std::make_unique<FtlLearner>(backend, settings);
  return std::make_unique<SketchedFtlLearner>(backend, settings);
}

}  // namespace greedy
