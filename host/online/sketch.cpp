#include "online/sketch.hpp"

#include <algorithm>
#include <utility>

#include "backend/transfer.hpp"

namespace greedy {

Sketch::Sketch(Backend& backend, Index dimension, Index sketch_size, const SketchOptions& options)
    : backend_(backend), dimension_(dimension), kept_(sketch_size - 1), shrink_(options.shrink) {
  const Index capacity = options.buffer == SketchBuffer::doubled ? 2 * sketch_size : sketch_size;
  // OpenBLAS allocates in small products whose height is not a whole number of vectors.
  const Index height = round_up(shrink_ == Shrink::svd ? std::max(dimension, capacity) : dimension, 8);
  backend.require_bytes(buffer_bytes<double>(2 * height + capacity + sketch_size, capacity), "this sketch");
  buffer_ = zeros(backend, height, capacity);
  spare_ = zeros(backend, height, capacity);
  gram_ = zeros(backend, capacity, capacity);
  spectrum_ = Buffer<double>(backend, capacity);
  combinations_ = Buffer<double>(backend, capacity, sketch_size);
  shrinkage_ = zeros(backend, 1);

  // Shrinking the zeros changes nothing, and makes the backend set up its solver now and not in mid-stream.
  size_ = capacity;
  shrink();
  size_ = 0;
}

Matrix<double> Sketch::gram() {
  if (const Index fresh = size_ - in_gram_; fresh > 0) {
    backend_.multiply(Product<double>{rows(), rows().column_range(in_gram_, fresh),
                                      gram_.head(size_).column_range(in_gram_, fresh), Transpose::yes});
  }
  in_gram_ = size_;
  return gram_.corner(size_);
}

void Sketch::append(View columns) {
  copy(backend_, columns, view_of(backend_, buffer_.head(dimension_).column_range(size_, columns.columns)));
  size_ += columns.columns;
}

void Sketch::shrink() {
  shrink_ == Shrink::svd ? shrink_by_svd() : shrink_by_gram();
  size_ = kept_;
  in_gram_ = 0;
}

void Sketch::shrink_by_gram() {
  const Matrix<double> eigenvectors = gram();
  backend_.symmetric_eigen(eigenvectors, spectrum_);
  backend_.for_each(
      size_, kept_ + 1,
      maps::ShrinkEigenvectors{eigenvectors, spectrum_, size_, kept_, combinations_, shrinkage_});
  if (kept_ == 0) return;
  backend_.multiply(
      Product<double>{buffer_, combinations_.column_range(0, kept_), spare_.column_range(0, kept_)});
  std::swap(buffer_, spare_);
}

void Sketch::shrink_by_svd() {
  backend_.singular_vectors(buffer_, spare_, spectrum_);
  fill(backend_, buffer_.row_range(dimension_, buffer_.rows() - dimension_), 0);
  backend_.for_each(dimension_, kept_ + 1,
                    maps::ShrinkSingularVectors{spare_, spectrum_, kept_, buffer_, shrinkage_});
}

void Sketch::transfer(StateTransfer& state) {
  state.field("sketch.size", size_, capacity() - 1);
  state.field("sketch.rows", backend_, buffer_.head(dimension_).column_range(0, size_));
  state.field("sketch.shrinkage", backend_, shrinkage_);
}

}  // namespace greedy
