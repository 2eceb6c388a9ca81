#include "cpu/kernel_engine.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <exception>

#include "backend/backend.hpp"
#include "cpu/simd.hpp"

namespace greedy::cpu {
namespace {

/// A panel of lane points is read once per broadcast group, so it should stay in the L1 cache.
constexpr Index kPanelBytes = 20 << 10;
constexpr Index kMostPanelPoints = 512;

/// Packs rows [first, first + count) into groups, with zeros up to `padded`; see "cpu/simd.hpp".
template <Index kGroup, class T>
void pack(Matrix<const T> points, Index first, Index count, Index padded, T* packed) {
  const Elements from(points.row_range(first, count));
  const Index width = points.columns();
  const Index whole = count / kGroup * kGroup;
  // A run of groups uses up the cache lines that it reads.
  for (Index run = 0; run < whole; run += kLaneRun<T>) {
    for (Index k = 0; k < width; ++k) {
      for (Index start = run; start < std::min(run + kLaneRun<T>, whole); start += kGroup)
        std::memcpy(packed + start * width + k * kGroup, &from(start, k), kGroup * sizeof(T));
    }
  }
  std::fill(packed + whole * width, packed + padded * width, T{0});
  for (Index i = whole; i < count; ++i) {
    for (Index k = 0; k < width; ++k) packed[whole * width + k * kGroup + (i - whole)] = from(i, k);
  }
}

}  // namespace

/// The matrix of `pairs` with x along the lanes. All of z is packed once; each worker packs one panel of x
/// at a time.
template <class T>
class KernelEngine::Tiling {
 public:
  Tiling(KernelEngine& engine, const Pairs<T>& pairs)
      : engine_(engine),
        pairs_(pairs),
        width_(pairs.x.columns()),
        panel_points_(std::clamp(kPanelBytes / (width_ * kSizeOf<T>) / kLaneRun<T> * kLaneRun<T>, kLaneRun<T>,
                                 kMostPanelPoints)),
        workers_(engine.threads_.workers_for(
            static_cast<double>(pairs.x.rows() * (width_ + 8)) * static_cast<double>(pairs.z.rows()) / 4,
            panels())),
        broadcast_(engine.broadcast_points_.reserve<T>(round_up(pairs.z.rows(), kBroadcastGroup) * width_)),
        panels_(engine.lane_panels_.reserve<T>(workers_ * panel_points_ * width_)) {
    const Index count = pairs.z.rows();
    Threads::split(engine.threads_.workers_for(static_cast<double>(count * width_), count), count,
                   kBroadcastGroup, [&](int, Index first, Index end) {
                     pack<kBroadcastGroup>(pairs.z, first, end - first,
                                           round_up(end - first, kBroadcastGroup),
                                           broadcast_ + first * width_);
                   });
  }

  [[nodiscard]] int workers() const { return workers_; }

  /// Calls body(worker, first row, tile of that panel against all of z) for every panel.
  /// Each worker's panels are fixed: dealt back and forth, which also balances a triangle.
  template <class Body>
  void deal_panels(Body body) const {
    run_workers([&](int worker, auto goes_on) {
      for (Index round = 0; round * workers_ < panels() && goes_on(); ++round) {
        const Index panel = round * workers_ + (round % 2 == 0 ? worker : workers_ - 1 - worker);
        if (panel < panels()) visit_panel(worker, panels() - 1 - panel, body);
      }
    });
  }

  /// The same, but whichever worker is free takes the next panel.
  template <class Body>
  void share_panels(Body body) const {
    std::atomic<Index> next = 0;
    run_workers([&](int worker, auto goes_on) {
      for (Index panel = next++; panel < panels() && goes_on(); panel = next++)
        visit_panel(worker, panel, body);
    });
  }

 private:
  [[nodiscard]] Index panels() const { return ceil_div(pairs_.x.rows(), panel_points_); }

  /// Calls work(worker, goes_on). Worker 0 is the calling thread. An interrupt that it finds stops them all,
  /// and is thrown outside the parallel region.
  template <class Work>
  void run_workers(Work work) const {
    // A learner's batch, which must not be abandoned halfway, has too few rows.
    constexpr double kLeastToInterrupt = 1e10;
    const bool is_long =
        static_cast<double>(pairs_.x.rows() * (width_ + 8)) * static_cast<double>(pairs_.z.rows()) >
            kLeastToInterrupt &&
        std::min(pairs_.x.rows(), pairs_.z.rows()) > BackendTraits{}.batch_rows;
    std::exception_ptr interrupt;
    std::atomic<bool> stopped = false;
    Threads::run(workers_, [&](int worker) {
      work(worker, [&] {
        try {
          if (is_long && worker == 0) engine_.check_interrupt_();
        } catch (...) {
          interrupt = std::current_exception();
          stopped = true;
        }
        return !stopped;
      });
    });
    if (interrupt) std::rethrow_exception(interrupt);
  }

  template <class Body>
  void visit_panel(int worker, Index panel, Body& body) const {
    const Index first = panel * panel_points_;
    const Index count = std::min(panel_points_, pairs_.x.rows() - first);
    T* lanes = panels_ + worker * panel_points_ * width_;
    pack<kLaneGroup<T>>(pairs_.x, first, count, round_up(count, kLaneRun<T>), lanes);
    body(worker, first, Tile<T>{pairs_.form, pairs_.features(), lanes, count, broadcast_, pairs_.z.rows()});
  }

  const KernelEngine& engine_;
  Pairs<T> pairs_;
  Index width_;
  Index panel_points_;
  int workers_;
  T* broadcast_;
  T* panels_;
};

namespace {

/// Adds the panel's sums over broadcast points [first, end) to `lane_totals`, in runs that are short enough
/// for single precision. If `broadcast_totals` is given, each value also serves the mirrored entry.
template <class T>
void sum_panel(const Tile<T>& panel, Index first, Index end, Entries entries, const T* weights,
               double* lane_totals, const T* lane_weights = nullptr, double* broadcast_totals = nullptr) {
  alignas(64) std::array<T, kMostPanelPoints> lane_sums;
  for (Index start = first; start < end; start += kLongestSingleSum) {
    Tile<T> tile = panel;
    tile.broadcast += start * (panel.features + 1);
    tile.broadcast_count = std::min(kLongestSingleSum, end - start);
    std::fill_n(lane_sums.begin(), round_up(panel.lane_count, kLaneRun<T>), T{0});
    sum_tile(tile, {entries, weights + start, lane_sums.data(), lane_weights,
                    broadcast_totals != nullptr ? broadcast_totals + start : nullptr});
    for (Index i = 0; i < panel.lane_count; ++i) lane_totals[i] += lane_sums[i];
  }
}

}  // namespace

template <class T>
const T* KernelEngine::pack_weights(Vector<const double> v) {
  const Index padded = round_up(v.rows(), kLaneRun<T>);
  T* weights = weights_.reserve<T>(padded);
  const double* from = Elements(v).data;
  T* end = std::transform(from, from + v.rows(), weights, [](double value) { return static_cast<T>(value); });
  std::fill(end, weights + padded, T{0});
  return weights;
}

template <class Run>
void KernelEngine::sum_over_workers(int workers, Vector<double> out, Run run) {
  const Index stride = round_up(out.rows(), kLaneRun<double>);
  const Elements partials(Matrix(partial_sums_.reserve<double>(workers * stride), stride, workers, stride));
  Threads::run(workers, [&](int worker) { std::fill_n(&partials(0, worker), stride, 0.0); });
  run(partials);
  Threads::split(workers, out.rows(), kLaneRun<double>, [&](int, Index first, Index end) {
    std::copy(partials.data + first, partials.data + end, Elements(out).data + first);
    for (int worker = 1; worker < workers; ++worker) {
      for (Index i = first; i < end; ++i) Elements{out}[i] += partials(i, worker);
    }
  });
}

template <class T>
void KernelEngine::block(const Pairs<T>& pairs, Matrix<T> out) {
  // With fewer features, computing an entry again is as quick as copying it across the diagonal.
  constexpr Index kLeastFeaturesToMirror = 48;
  const bool mirrors = pairs.symmetric() && pairs.features() >= kLeastFeaturesToMirror;
  Tiling<T>(*this, pairs).share_panels([&](int, Index first, Tile<T> panel) {
    const Index end = first + panel.lane_count;
    if (mirrors) panel.broadcast_count = end;
    store_tile<T>(panel, out.row_range(first, panel.lane_count));
    const Elements entries(out);
    for (Index j = 0; mirrors && j < first; j += kLaneRun<T>) {
      for (Index i = first; i < end; ++i) {
        for (Index k = j; k < j + kLaneRun<T>; ++k) entries(k, i) = entries(i, k);
      }
    }
  });
}

void KernelEngine::scale_by_slopes(const Pairs<double>& pairs, Matrix<double> values) {
  Tiling<double>(*this, pairs).share_panels([&](int, Index first, const Tile<double>& panel) {
    scale_tile_by_slopes(panel, values.row_range(first, panel.lane_count));
  });
}

template <class T>
void KernelEngine::product(const Pairs<T>& pairs, Entries entries, Vector<const double> v,
                           Vector<double> out) {
  const T* weights = pack_weights<T>(v);

  // The larger set goes along the lanes. If that is the output, no two workers write the same sum.
  if (!pairs.symmetric() && out.rows() >= pairs.z.rows()) {
    double* result = Elements(out).data;
    std::fill_n(result, out.rows(), 0.0);
    return Tiling<T>(*this, pairs).share_panels([&](int, Index first, const Tile<T>& panel) {
      sum_panel(panel, 0, panel.broadcast_count, entries, weights, result + first);
    });
  }

  const Tiling<T> tiling(*this, pairs.transposed());
  sum_over_workers(tiling.workers(), out, [&](Elements<double> partials) {
    tiling.deal_panels([&](int worker, Index first, const Tile<T>& panel) {
      double* totals = &partials(0, worker);
      if (!pairs.symmetric()) return sum_tile(panel, {entries, nullptr, nullptr, weights + first, totals});
      sum_panel(panel, 0, first, entries, weights, totals + first, weights + first, totals);
      sum_panel(panel, first, first + panel.lane_count, entries, weights, totals + first);
    });
  });
}

void KernelEngine::sweep_both_ways(const TwoWaySweep& sweep) {
  const float* row_weights = pack_weights<float>(sweep.row_weights);
  const Index rows = sweep.a.rows();
  const Index columns = sweep.a.columns();
  const int workers = threads_.workers_for(static_cast<double>(rows * columns), ceil_div(columns, 8));
  const Index stride = round_up(rows, kLaneRun<float>);
  float* singles = lane_panels_.reserve<float>(workers * stride);
  sum_over_workers(workers, sweep.row_sums, [&](Elements<double> partials) {
    Threads::split(workers, columns, 8, [&](int worker, Index start, Index end) {
      float* row_sums = singles + worker * stride;
      for (Index first = start; first < end; first += kLongestSingleSum) {
        std::fill_n(row_sums, rows, 0.0F);
        dot_and_combine_columns(sweep.a.column_range(first, std::min(kLongestSingleSum, end - first)),
                                row_weights, &Elements(sweep.column_sums)[first],
                                {&Elements(sweep.column_weights)[first], row_sums});
        for (Index i = 0; i < rows; ++i) partials(i, worker) += row_sums[i];
      }
    });
  });
}

template <class Body>
void KernelEngine::split_columns(Index rows, Index columns, Body body) const {
  constexpr Index kGrain = 4;
  const int workers = threads_.workers_for(static_cast<double>(rows * columns), ceil_div(columns, kGrain));
  Threads::split(workers, columns, kGrain, [&](int, Index first, Index end) { body(first, end); });
}

template <class T>
void KernelEngine::sweep(Matrix<const T> a, Vector<const double> v, Vector<double> out) {
  const T* weights = pack_weights<T>(v);
  split_columns(a.rows(), a.columns(), [&](Index first, Index end) {
    dot_columns(a.column_range(first, end - first), weights, &Elements(out)[first]);
  });
}

void KernelEngine::squared_column_norms(Matrix<const double> a, Vector<double> out) {
  split_columns(a.rows(), a.columns(), [&](Index first, Index end) {
    for (Index j = first; j < end; ++j) dot_columns(a.column(j), &Elements(a)(0, j), &Elements(out)[j]);
  });
}

template void KernelEngine::block(const Pairs<float>&, Matrix<float>);
template void KernelEngine::block(const Pairs<double>&, Matrix<double>);
template void KernelEngine::product(const Pairs<float>&, Entries, Vector<const double>, Vector<double>);
template void KernelEngine::product(const Pairs<double>&, Entries, Vector<const double>, Vector<double>);
template void KernelEngine::sweep(Matrix<const float>, Vector<const double>, Vector<double>);
template void KernelEngine::sweep(Matrix<const double>, Vector<const double>, Vector<double>);

}  // namespace greedy::cpu
