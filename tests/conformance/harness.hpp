// The conformance suite is compiled once and linked into one program per backend. Its sizes are small and
// ragged: they cross every tile boundary, and the emulator still runs them under ThreadSanitizer.
#pragma once

#include "api/backends.hpp"
#include "backend/transfer.hpp"
#include "support/support.hpp"

namespace greedy::test {

/// Each program defines this.
Device device_under_test();

inline ContextOptions options_under_test(std::optional<Index> memory_budget = {}) {
  return {.device = device_under_test(), .memory_budget = memory_budget};
}

class Conformance : public testing::Test {
 protected:
  explicit Conformance(std::optional<Index> memory_budget = {})
      : context_(options_under_test(memory_budget)) {}

  template <class T = double>
  Buffer<T> put(const MatrixXd& matrix) {
    return import_view<T>(backend_, view(matrix));
  }

  template <class T>
  MatrixXd get(const Matrix<T>& matrix) {
    MatrixXd values(matrix.rows(), matrix.columns());
    copy(backend_, view_of(backend_, matrix), view(values));
    return values;
  }

  Context context_;
  Backend& backend_ = context_.backends().get(device_under_test());
  Context reference_{{.device = Device::reference}};
};

}  // namespace greedy::test
