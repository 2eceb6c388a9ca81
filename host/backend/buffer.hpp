#pragma once

#include <algorithm>
#include <memory>

#include "backend/backend.hpp"

namespace greedy {

/// The stride that starts every column on a 64-byte line. It avoids multiples of a page, which would put a
/// whole row into one set of the cache. Small matrices stay dense.
template <class T>
constexpr Index padded_stride(Index rows, Index columns) {
  if (columns == 1 || rows < 24) return std::max<Index>(rows, 1);
  constexpr Index kLine = 64 / kSizeOf<T>;
  const Index stride = round_up(rows, kLine);
  return stride % (64 * kLine) == 0 ? stride + kLine : stride;
}

/// The bytes of a `Buffer`, in double so that absurd shapes do not overflow.
template <class T>
constexpr double buffer_bytes(Index rows, Index columns = 1) {
  return static_cast<double>(padded_stride<T>(rows, columns)) * static_cast<double>(columns) * sizeof(T);
}

/// A matrix that owns its backend memory. Its entries start out undefined.
template <class T>
class Buffer : public Matrix<T> {
 public:
  Buffer() = default;

  Buffer(Backend& backend, Index rows, Index columns = 1) {
    backend.require_bytes(buffer_bytes<T>(rows, columns), "this job");
    const Index stride = padded_stride<T>(rows, columns);
    const Index bytes = stride * columns * kSizeOf<T>;
    memory_ = {static_cast<T*>(backend.allocate(bytes)), Release{&backend, bytes}};
    Matrix<T>::operator=({memory_.get(), rows, columns, stride});
  }

 private:
  struct Release {
    Backend* backend;
    Index bytes;
    void operator()(T* memory) const { backend->release(memory, bytes); }
  };

  std::unique_ptr<T, Release> memory_;
};

/// Room for a temporary whose shape varies from step to step. It allocates only when it must grow.
template <class T>
class Scratch {
 public:
  explicit Scratch(Backend& backend) : backend_(&backend) {}

  /// Invalidates the matrix that the previous call returned.
  Matrix<T> shape(Index rows, Index columns = 1) {
    const Index stride = padded_stride<T>(rows, columns);
    if (const Index needed = stride * columns; needed > buffer_.rows()) {
      const Index roomy = buffer_.rows() + buffer_.rows() / 2;
      buffer_ = {};
      buffer_ = Buffer<T>(*backend_, std::max(needed, roomy));
    }
    return {Elements(buffer_).data, rows, columns, stride};
  }

 private:
  Backend* backend_;
  Buffer<T> buffer_;
};

}  // namespace greedy
