#include "online/features.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "backend/transfer.hpp"

namespace greedy {
namespace {

/// phi(x) = R^-T k(x), with R'R the kernel matrix of the landmarks. Up to a rotation these are Nystroem's
/// features, and a new landmark only appends a coordinate, so learners never have to start over.
class NystroemFeatures final : public Features {
 public:
  NystroemFeatures(Backend& backend, const OnlineSettings& settings, Buffer<double> landmarks)
      : Features(backend, settings),
        may_grow_(settings.collects_support()),
        limit_(settings.budget),
        given_(std::move(landmarks)),
        inverse_(zeros(backend, settings.budget, settings.budget)),
        values_(backend, settings.budget, backend.traits().batch_rows),
        among_rows_(backend, kGrowthRows, kGrowthRows),
        admitted_(backend, kGrowthRows + 1) {}

  void set_scaling(const ScaledKernel& kernel) override {
    embed_centers(kernel);
    if (count_ == 0 && given_.rows() > 0) {
      grow(given_, Buffer<double>(backend_, inverse_.rows(), given_.rows()));
      given_ = {};
    }
  }

  [[nodiscard]] Matrix<const double> waiting_landmarks() const override { return given_; }

  void ration_landmarks(bool constants_remain) override {
    const Index budget = inverse_.rows();
    if (!constants_remain || !may_grow_) {
      limit_ = budget;
    } else if (count_ == 0) {
      limit_ = budget - budget / 8;
    } else if (count_ == limit_) {
      limit_ += ceil_div(budget - limit_, 2);
    }
  }

  void map(Matrix<const double> x, Matrix<double> phi) override { map_and_embed(x, phi); }

  Index map_and_grow(Matrix<const double> x, Matrix<double> phi) override {
    const Index grown = may_grow_ ? grow(x, phi) : 0;
    if (const Index rest = x.rows() - grown; rest > 0) {
      map(x.row_range(grown, rest), phi.column_range(grown, rest));
    }
    return grown;
  }

  void transfer(StateTransfer& state) override {
    state.field("landmarks.limit", limit_, inverse_.rows());
    state.field("landmarks.count", count_, limit_);
    state.field("landmarks.rows", backend_, centers_.head(count_));
    state.field("landmarks.inverse_factor", backend_, inverse_.corner(count_));
    if (may_grow_ || count_ > 0) return;
    // Given landmarks wait here until the scaling is fixed.
    if (state.restoring()) given_ = Buffer<double>(backend_, centers_.rows(), centers_.columns());
    state.field("landmarks.given", backend_, given_);
  }

 private:
  /// Rows are tried this many at a time, since the kernel among them is needed too.
  static constexpr Index kGrowthRows = 64;

  Matrix<const double> map_and_embed(Matrix<const double> x, Matrix<double> phi) {
    const Matrix<double> values = values_.column_range(0, x.rows());
    const Matrix<const double> points = evaluate(x, values);
    backend_.multiply(Product<double>{inverse_, values, phi, Transpose::yes});
    return points;
  }

  /// Maps rows, and admits landmarks from them, up to the one that fills the budget. Returns how many.
  Index grow(Matrix<const double> x, Matrix<double> phi) {
    Index first = 0;
    while (first < x.rows() && count_ < limit_) {
      const Index rows = std::min(kGrowthRows, x.rows() - first);
      first += admit(x.row_range(first, rows), phi.column_range(first, rows));
    }
    return first;
  }

  Index admit(Matrix<const double> x, Matrix<double> phi) {
    const Matrix<const double> points = map_and_embed(x, phi);
    backend_.kernel_block({embedding_->form(), points, points}, among_rows_.corner(x.rows()));
    backend_.run(routines::AdmitLandmarks{x.rows(), count_, limit_, among_rows_, phi, inverse_, admitted_});

    std::array<Index, kGrowthRows + 1> admitted{};
    backend_.download(Elements(admitted_).data, admitted.data(), (x.rows() + 1) * kSizeOf<Index>);
    const Index added = admitted[0];
    gather_rows(backend_, x, admitted_.row_range(1, added), centers_.row_range(count_, added));
    gather_rows(backend_, points, admitted_.row_range(1, added), points_.row_range(count_, added));
    count_ += added;
    return count_ == limit_ ? admitted[added] + 1 : x.rows();
  }

  void to_coefficients(Matrix<const double> weights, Matrix<double> coefficients) const override {
    backend_.multiply(Product<double>{inverse_.corner(count_), weights, coefficients});
  }

  bool may_grow_;
  Index limit_;  ///< The part of the budget that may be used so far.
  Buffer<double> given_;
  Buffer<double> inverse_;  ///< R^-1, and zero beyond the landmarks so far.
  Buffer<double> values_;
  Buffer<double> among_rows_;
  Buffer<Index> admitted_;
};

/// phi_j(x) = sqrt(2 / b) cos(<omega_j, x> - pi / 4), with omega_j drawn from the kernel's spectrum. As the
/// spectrum is symmetric, one fixed phase is as unbiased as a random one per feature.
class FourierFeatures final : public Features {
 public:
  FourierFeatures(Backend& backend, const OnlineSettings& settings)
      : Features(backend, settings),
        seed_(settings.seed),
        amplitude_(std::sqrt(2 / static_cast<double>(settings.budget))) {}

  void set_scaling(const ScaledKernel& kernel) override {
    count_ = centers_.rows();
    const Index features = centers_.columns();
    std::vector<double> centers(count_ * features);
    for (Index j = 0; j < count_; ++j) {
      const double width = spectral_width(kernel.kernel.family, j);
      // A model applies its scaling to its centers too, so frequencies are stored with it undone.
      for (Index k = 0; k < features; ++k) {
        centers[j * features + k] =
            kernel.shift[k] + (kernel.scale[k] > 0 ? width * normal(j, k) / kernel.scale[k] : 0);
      }
    }
    copy(backend_, row_major(centers.data(), count_, features), view_of(backend_, centers_));
    embed_centers({cosine(std::sqrt(2 * kernel.kernel.gamma.value()), -std::numbers::pi / 4), kernel.shift,
                   kernel.scale});
  }

  void map(Matrix<const double> x, Matrix<double> phi) override {
    evaluate(x, phi);
    backend_.for_each(phi.rows(), phi.columns(), maps::Normalize{phi, 0, amplitude_, phi});
  }

  void transfer(StateTransfer& /*state*/) override {}  // The seed and the scaling decide everything.

 private:
  /// Each kernel here is a mixture of Gaussians. This draws the one that a frequency comes from.
  [[nodiscard]] double spectral_width(KernelFamily family, Index frequency) const {
    const auto root_mean_square = [&](Index draws) {
      double sum = 0;
      for (Index k = 0; k < draws; ++k) sum += std::pow(normal(frequency, centers_.columns() + k), 2);
      return std::sqrt(sum / static_cast<double>(draws));
    };
    switch (family) {
      case KernelFamily::multiscale: return std::pow(0.1, static_cast<double>(frequency % 3) / 2);
      case KernelFamily::matern12: return 1 / root_mean_square(1);
      case KernelFamily::matern32: return 1 / root_mean_square(3);
      case KernelFamily::matern52: return 1 / root_mean_square(5);
      case KernelFamily::inverse_multiquadric: return root_mean_square(1);
      default: return 1;
    }
  }

  /// Box and Muller's transform.
  [[nodiscard]] double normal(Index frequency, Index feature) const {
    return std::sqrt(-2 * std::log(uniform(seed_, 2 * feature, frequency))) *
           std::cos(2 * std::numbers::pi * uniform(seed_, 2 * feature + 1, frequency));
  }

  void to_coefficients(Matrix<const double> weights, Matrix<double> coefficients) const override {
    backend_.for_each(weights.rows(), weights.columns(),
                      maps::Normalize{weights, 0, amplitude_, coefficients});
  }

  std::uint64_t seed_;
  double amplitude_;
};

}  // namespace

Features::Features(Backend& backend, const OnlineSettings& settings)
    : backend_(backend),
      centers_(zeros(backend, settings.budget, settings.features)),
      points_(zeros(backend, settings.budget, settings.features + 1)),
      row_points_(backend) {
  row_points_.shape(backend.traits().batch_rows, settings.features + 1);
}

void Features::embed_centers(const ScaledKernel& kernel) {
  kernel_ = kernel;
  embedding_.emplace(backend_, kernel);
  embedding_->embed_into(centers_.head(count_), points_.head(count_));
}

Matrix<const double> Features::evaluate(Matrix<const double> x, Matrix<double> out) {
  const Matrix<double> points = row_points_.shape(x.rows(), x.columns() + 1);
  embedding_->embed_into(x, points);
  backend_.kernel_block({embedding_->form(), points_, points}, out);
  return points;
}

ModelParameters Features::expand(Matrix<const double> weights) const {
  const Buffer<double> coefficients(backend_, count_, weights.columns());
  if (count_ > 0) to_coefficients(weights.head(count_), coefficients);
  return {.kernel = kernel_.kernel,
          .shift = kernel_.shift,
          .scale = kernel_.scale,
          .centers = download_rows(backend_, centers_.head(count_)),
          .coefficients = download_rows(backend_, coefficients)};
}

std::unique_ptr<Features> make_features(Backend& backend, const OnlineSettings& settings,
                                        Buffer<double> landmarks) {
  if (settings.feature_map == FeatureMap::fourier) {
    return std::make_unique<FourierFeatures>(backend, settings);
  }
  return std::make_unique<NystroemFeatures>(backend, settings, std::move(landmarks));
}

}  // namespace greedy
