// Fits and predicts on data that is in GPU memory, in the order of the caller's own stream.
#include <cuda_runtime_api.h>

#include <cmath>
#include <cstdio>
#include <greedy/greedy.hpp>
#include <stdexcept>
#include <vector>

namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

}  // namespace

int main() try {
  constexpr greedy::Index kRows = 500;
  std::vector<float> rows;  // Two features, the target, and room for the prediction.
  for (int i = 0; i < kRows; ++i) {
    const auto a = static_cast<float>(std::sin(i));
    const auto b = static_cast<float>(std::cos(1.7 * i));
    rows.insert(rows.end(), {a, b, a * b, 0});
  }
  const std::size_t bytes = rows.size() * sizeof(float);

  cudaStream_t stream = nullptr;
  void* memory = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  check(cudaMallocAsync(&memory, bytes, stream));
  check(cudaMemcpyAsync(memory, rows.data(), bytes, cudaMemcpyHostToDevice, stream));  // No need to wait.
  {
    greedy::Context context({.device = greedy::Device::cuda, .stream = stream});
    const auto table = greedy::row_major(static_cast<float*>(memory), kRows, 4, greedy::Memory::device);
    const greedy::View x = table.column_range(0, 2);
    const greedy::Forward options{.kernel = greedy::gaussian(0.5), .max_centers = 48};
    const greedy::Model model = greedy::fit(context, x, table.column_range(2, 1), options).model;
    model.predict(context, x, table.column_range(3, 1));
  }
  check(cudaMemcpyAsync(rows.data(), memory, bytes, cudaMemcpyDeviceToHost, stream));
  check(cudaFreeAsync(memory, stream));
  check(cudaStreamSynchronize(stream));
  check(cudaStreamDestroy(stream));
  std::printf("target %.3f, predicted %.3f\n", rows[6], rows[7]);
} catch (const std::exception& error) {
  std::puts(error.what());
  return 1;
}
