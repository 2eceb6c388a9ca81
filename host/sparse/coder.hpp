#pragma once

#include "sparse/atoms.hpp"
#include "sparse/settings.hpp"

namespace greedy {

/// Codes batches of signals on one dictionary.
class Coder {
 public:
  /// The atoms must outlive it. `signals` is their number in all batches together.
  Coder(Backend& backend, const UnitColumns& atoms, const SparseSettings& settings, Index signals);

  /// The most signals that one call may have.
  [[nodiscard]] Index batch_size() const { return batch_size_; }
  /// Writes one code for each signal.
  void code(const UnitColumns& signals, std::span<SparseCode> codes);

 private:
  /// The memory of `routines::CodingState`.
  struct Workspace {
    Buffer<double> signal_products, fitted, residual, products, weights, inverse, scratch;
    Buffer<Index> tried, span, support;
    Buffer<double> coefficients, residual_norms;
    Buffer<Index> counters;
  };

  [[nodiscard]] bool gram_pays(Index signals) const;
  /// Brings the codes' histories, sizes and stop reasons up to date. Returns whether any has further to go.
  bool read_progress(std::span<SparseCode> codes);

  Backend& backend_;
  const UnitColumns& atoms_;
  Buffer<double> weakness_;
  routines::CodingProblem problem_;
  Buffer<double> gram_;
  Index steps_per_call_ = 1;
  Index batch_size_ = 1;
  Workspace room_;
};

}  // namespace greedy
