#include "sparse/coder.hpp"

#include <algorithm>

#include "backend/transfer.hpp"

namespace greedy {
namespace {

using routines::Rule;

/// With a Gram matrix, a signal takes this many steps while its state is in cache.
constexpr Index kStepsPerCall = 64;
/// The state of a batch, unless a few signals need more. A GPU wants thousands of blocks at once.
constexpr Index kHostBatchBytes = Index{8} << 20;
constexpr Index kDeviceBatchBytes = Index{1} << 30;
constexpr Index kLeastBatch = 64;

Rule rule_of(SparseMethod method) {
  switch (method) {
    case SparseMethod::oga:
    case SparseMethod::osga: return Rule::orthogonal;
    case SparseMethod::pga: return Rule::pure;
    case SparseMethod::rga: return Rule::relaxed;
    case SparseMethod::gafr: return Rule::freely_relaxed;
    default: return Rule::rescaled;
  }
}

routines::CodingProblem problem_of(Matrix<const double> dictionary, const SparseSettings& settings,
                                   Vector<const double> weakness) {
  const SparseOptions& options = settings.options;
  const Rule rule = rule_of(settings.method);
  const Index atoms = dictionary.columns();
  const Index rank = std::min(dictionary.rows(), atoms);
  // A limit that cannot be reached is one more than can, so that the support is never full.
  const Index reachable = std::min(rule == Rule::orthogonal ? rank : atoms,
                                   std::min(settings.max_iterations, atoms) * settings.atoms_per_step);
  const Index support = std::min(options.max_atoms.value_or(reachable + 1), reachable + 1);
  return {
      .rule = rule,
      .rows = dictionary.rows(),
      .atoms = atoms,
      .atoms_per_step = settings.atoms_per_step,
      .span_capacity = std::min({rank, support, rule == Rule::orthogonal ? rank : settings.atoms_per_step}),
      .support_capacity = support,
      .max_iterations = settings.max_iterations,
      .tolerance = options.tolerance,
      .cutoff = options.cutoff,
      .radius = options.radius.value_or(0),
      .weakness_count = weakness.rows(),
      .weakness = weakness,
      .dictionary = dictionary,
      .gram = Matrix<const double>{}};
}

/// Of `Workspace`, and of the signal while it is imported, with room for padding.
double bytes_per_signal(const routines::CodingProblem& problem, Index steps) {
  const Index span = problem.span_capacity;
  return buffer_bytes<double>(4 * problem.rows + 3 * problem.atoms + span * (span + 3) +
                              2 * problem.support_capacity + problem.atoms_per_step + steps + 192);
}

/// The first columns of a buffer, on the host.
template <class T>
class HostCopy {
 public:
  HostCopy(Backend& backend, const Buffer<T>& buffer, Index columns)
      : stride_(Elements(buffer).stride), values_(stride_ * columns) {
    backend.download(Elements(buffer).data, values_.data(), std::ssize(values_) * kSizeOf<T>);
  }

  [[nodiscard]] const T* column(Index index) const { return &values_[index * stride_]; }

 private:
  Index stride_;
  std::vector<T> values_;
};

StopReason stop_reason_of(Index end) {
  switch (end) {
    case routines::within_tolerance: return StopReason::tolerance;
    case routines::support_full: return StopReason::atom_limit;
    case routines::last_iteration: return StopReason::iteration_limit;
    default: return StopReason::exhausted;
  }
}

}  // namespace

Coder::Coder(Backend& backend, const UnitColumns& atoms, const SparseSettings& settings, Index signals)
    : backend_(backend),
      atoms_(atoms),
      weakness_(import_view(backend, settings.options.weakness.values)),
      problem_(problem_of(atoms.values, settings, weakness_)) {
  if (gram_pays(signals)) {
    gram_ = Buffer<double>(backend, problem_.atoms, problem_.atoms);
    backend.gram(atoms.values, 1, 0, gram_);
    backend.for_each(problem_.atoms, problem_.atoms, maps::MirrorUpper{gram_});
    problem_.gram = gram_;
    steps_per_call_ = std::min(kStepsPerCall, settings.max_iterations);
  }
  const double bytes = bytes_per_signal(problem_, steps_per_call_);
  backend.require_bytes(bytes, "coding one signal to this many atoms");
  const auto fitting = [&](Index room) { return static_cast<Index>(static_cast<double>(room) / bytes); };
  const Index usual = fitting(backend.traits().memory == Memory::host ? kHostBatchBytes : kDeviceBatchBytes);
  batch_size_ = std::clamp<Index>(std::min(std::max(usual, kLeastBatch), fitting(backend.available_bytes())),
                                  1, signals);

  const auto reals = [&](Index rows) { return Buffer<double>(backend, rows, batch_size_); };
  const auto integers = [&](Index rows) { return Buffer<Index>(backend, rows, batch_size_); };
  room_ = {.signal_products = reals(problem_.atoms),
           .fitted = reals(problem_.rows),
           .residual = reals(problem_.rows),
           .products = reals(problem_.atoms),
           .weights = reals(problem_.atoms),
           .inverse = reals(problem_.span_capacity * problem_.span_capacity),
           .scratch = reals(2 * problem_.span_capacity),
           .tried = integers(problem_.atoms_per_step),
           .span = integers(problem_.span_capacity),
           .support = integers(problem_.support_capacity),
           .coefficients = reals(problem_.support_capacity),
           .residual_norms = reals(steps_per_call_),
           .counters = integers(routines::counter_rows)};
}

// Per atom, the matrix costs rows x atoms / 2 multiply-adds, and spares each step of each signal about
// `rows`. With few signals those are bound by memory, and cost several times as much.
bool Coder::gram_pays(Index signals) const {
  constexpr Index kUsualSteps = 32;
  const Index steps =
      std::min({problem_.max_iterations, ceil_div(problem_.support_capacity, problem_.atoms_per_step),
                problem_.tolerance > 0 ? kUsualSteps : problem_.max_iterations});
  const double spared = static_cast<double>(steps) * static_cast<double>(signals + 8);
  return 2 * spared > static_cast<double>(problem_.atoms) &&
         2 * buffer_bytes<double>(problem_.atoms, problem_.atoms) +
                 bytes_per_signal(problem_, kStepsPerCall) <
             static_cast<double>(backend_.available_bytes());
}

void Coder::code(const UnitColumns& signals, std::span<SparseCode> codes) {
  const Index count = std::ssize(codes);
  const routines::CodingState state{
      signals.values, signals.norms, room_.signal_products, room_.fitted,         room_.residual,
      room_.products, room_.weights, room_.inverse,         room_.scratch,        room_.tried,
      room_.span,     room_.support, room_.coefficients,    room_.residual_norms, room_.counters};
  const Matrix<double> residual = room_.residual.column_range(0, count);
  const auto correlate = [&](const Buffer<double>& out) {
    backend_.correlate(atoms_.values, residual, out.column_range(0, count));
  };
  copy(backend_, signals.values, residual);
  if (gram_.rows() > 0) correlate(room_.signal_products);
  for (Index i = 0; i < count; ++i) codes[i].residual_norms = {signals.host_norms[i] > 0 ? 1.0 : 0.0};

  const double operations =
      static_cast<double>(steps_per_call_) * static_cast<double>(problem_.rows + problem_.atoms);
  for (bool begins = true, running = true; running; begins = false) {
    backend_.check_interrupt();
    if (gram_.rows() == 0) correlate(room_.products);
    backend_.run_each(count, operations, routines::AdvanceSignal{problem_, state, steps_per_call_, begins});
    running = read_progress(codes);
  }

  const HostCopy support(backend_, room_.support, count);
  const HostCopy coefficients(backend_, room_.coefficients, count);
  for (Index i = 0; i < count; ++i) {
    std::copy_n(support.column(i), codes[i].support.size(), codes[i].support.begin());
    codes[i].coefficients.assign(coefficients.column(i), coefficients.column(i) + codes[i].support.size());
    atoms_.restore_scale(codes[i], signals.host_norms[i]);
  }
}

bool Coder::read_progress(std::span<SparseCode> codes) {
  const HostCopy all_counters(backend_, room_.counters, std::ssize(codes));
  const HostCopy norms(backend_, room_.residual_norms, std::ssize(codes));
  bool running = false;
  for (Index i = 0; SparseCode& code : codes) {
    const Index* counters = all_counters.column(i);
    const double* latest = norms.column(i++);
    code.residual_norms.insert(code.residual_norms.end(), latest,
                               latest + (counters[routines::iterations_row] - code.iterations()));
    code.support.resize(counters[routines::support_size_row]);
    code.stop_reason = stop_reason_of(counters[routines::end_row]);
    running = running || counters[routines::end_row] == routines::running;
  }
  return running;
}

}  // namespace greedy
