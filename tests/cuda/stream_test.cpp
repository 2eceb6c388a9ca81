// What only a CUDA backend has: the caller's stream and device memory. Runs emulated and on a GPU.
#include <cuda_runtime.h>

#include "conformance/harness.hpp"

namespace greedy::test {
namespace {

TEST(CallersStream, WorkQueuedBeforeACallIsSeenByIt) {
  const MatrixXd x = random_matrix(70, 2, 1);
  const VectorXd y = smooth_target(x);
  const Osgla options{.kernel = gaussian(4), .atoms_per_step = 3, .max_iterations = 3};
  Context plain(options_under_test());
  const Model expected = fit(plain, view(x), view(y), options).model;

  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  {
    Context context({.stream = stream});
    double* points = nullptr;
    ASSERT_EQ(cudaMallocAsync(&points, sizeof(double) * x.size(), stream), cudaSuccess);
    ASSERT_EQ(cudaMemcpyAsync(points, x.data(), sizeof(double) * x.size(), cudaMemcpyHostToDevice, stream),
              cudaSuccess);
    const auto [model, summary] = fit(context, column_major(points, 70, 2, Memory::device), view(y), options);
    EXPECT_EQ(summary.device, Device::cuda);
    EXPECT_EQ(summary.device_reason, "the data is on the GPU");
    EXPECT_EQ(model.parameters(), expected.parameters());
    EXPECT_EQ(cudaFreeAsync(points, stream), cudaSuccess);
  }
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(Conformance, HostMemoryMarkedAsDeviceMemoryIsRefused) {
  const std::vector<double> scores{1, 2, 3};
  EXPECT_THAT([&] { top_indices(context_, row_major(scores.data(), 3, 1, Memory::device), 1); },
              throws<DataError>("marked as device memory"));
}

using FullDevice = Conformance;

TEST_F(FullDevice, AnErrorThatTheCallerHandledIsNotBlamedOnUs) {
  void* memory = nullptr;
  ASSERT_EQ(cudaMallocAsync(&memory, std::size_t{1} << 45, nullptr), cudaErrorMemoryAllocation);
  std::vector<double> scores(1100);
  scores[1] = 3;
  EXPECT_EQ(top_indices(context_, scores, 1)[0], 1);
  EXPECT_EQ(top_indices(context_, scores, 1100)[0], 1);  // Through Thrust.
  cudaGetLastError();
}

TEST_F(FullDevice, ThrowsAndLeavesTheContextUsable) {
  Context context(options_under_test(Index{1} << 50));
  EXPECT_THAT([&] { Buffer<char>(context.backends().get(Device::cuda), Index{1} << 45); },
              throws<MemoryError>("out of memory"));
  const std::vector<double> scores{1, 3, 2};
  EXPECT_THAT(top_indices(context, scores, 1), testing::ElementsAre(1));
}

}  // namespace
}  // namespace greedy::test
