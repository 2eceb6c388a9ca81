// Proof that the emulator can fail. Each test runs correct code, and then the same code with one bug.
#include <cusolverDn.h>
#include <gmock/gmock.h>

#include <vector>

#include "backend/matrix.hpp"
#include "cuda/launch.cuh"
#include "emulator/fiber.hpp"

namespace greedy::cuda {
namespace {

constexpr int kThreads = 64;

/// Every kernel writes 1 to its 64 outputs, unless it is told to have its bug.
using TestKernel = void (*)(float* out, bool bug);

class PlantedBug : public testing::Test {
 protected:
  PlantedBug() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
  ~PlantedBug() override {
    gpu_.release(out_);
    emulator::set_order(emulator::Order::forward);
  }

  bool all_ones() {
    std::vector<float> values(kThreads);
    gpu_.download(out_, values.data(), sizeof(float) * kThreads);
    return values == std::vector<float>(kThreads, 1);
  }

  bool succeeds(TestKernel kernel, bool bug, Index blocks = 1) {
    cudaMemsetAsync(out_, emulator::kPoison, sizeof(float) * kThreads, gpu_.stream());
    launch(gpu_, kernel, {blocks}, kThreads, out_, bug);
    return all_ones();
  }

  void expect_wrong_result(TestKernel kernel) {
    EXPECT_TRUE(succeeds(kernel, false));
    EXPECT_FALSE(succeeds(kernel, true));
  }

  void expect_death(TestKernel kernel, const char* message, Index blocks = 1) {
    EXPECT_TRUE(succeeds(kernel, false, blocks));
    EXPECT_DEATH(succeeds(kernel, true, blocks), message);
  }

  Gpu gpu_{{}};
  float* out_ = static_cast<float*>(gpu_.allocate(sizeof(float) * kThreads));
};

__global__ void write_ones(float* out, bool bug) { out[thread_rank() + (bug ? 1 : 0)] = 1; }

__global__ void broadcast_in_block(float* out, bool bug) {
  float& value = shared<float>();
  if (thread_rank() == 0) value = 1;
  if (!bug) __syncthreads();
  out[thread_rank()] = value;
}

__global__ void broadcast_in_warp(float* out, bool bug) {
  float& value = shared<float[2]>()[thread_rank() / kWarp];
  if (thread_rank() % kWarp == 0) value = 1;
  if (!bug) __syncwarp();
  out[thread_rank()] = value;
}

TEST_F(PlantedBug, WritePastAnAllocation) { expect_death(write_ones, ""); }

TEST_F(PlantedBug, MissingBarriersShowInShuffledOrder) {
  emulator::set_order(emulator::Order::shuffled);
  for (const TestKernel kernel : {broadcast_in_block, broadcast_in_warp}) {
    if (emulator::kDetectsRaces) {
      expect_death(kernel, "data race");
    } else {
      expect_wrong_result(kernel);
    }
  }
}

TEST_F(PlantedBug, DivergentBarrier) {
  const auto kernel = [](float* out, bool bug) {
    if (!bug || thread_rank() < kWarp) __syncthreads();
    out[thread_rank()] = 1;
  };
  expect_death(kernel, "divergent __syncthreads");
}

TEST_F(PlantedBug, MaskNamesAbsentLanes) {
  const auto kernel = [](float* out, bool bug) {
    out[thread_rank()] = thread_rank() % kWarp < 16 ? __shfl_xor_sync(bug ? kAllLanes : 0xffff, 1.0F, 1) : 1;
  };
  expect_death(kernel, "never reached the warp operation");
}

TEST_F(PlantedBug, ShuffleFromOutsideTheMask) {
  expect_wrong_result([](float* out, bool bug) {
    out[thread_rank()] = thread_rank() % kWarp < 16 ? __shfl_xor_sync(0xffff, 1.0F, bug ? 16 : 8) : 1;
  });
}

TEST_F(PlantedBug, UninitializedSharedMemory) {
  expect_wrong_result([](float* out, bool bug) {
    float& value = shared<float[kThreads]>()[thread_rank()];
    if (!bug) value = 0;
    out[thread_rank()] = value + 1;
  });
}

TEST_F(PlantedBug, UninitializedGlobalMemory) {
  launch(gpu_, +[](float* out) { out[thread_rank()] += 1; }, {1}, kThreads, out_);
  EXPECT_FALSE(all_ones());
}

TEST_F(PlantedBug, AsynchronousCopyReadTooEarly) {
  expect_wrong_result([](float* out, bool bug) {
    float& staged = shared<float[kThreads]>()[thread_rank()];
    out[thread_rank()] = 1;
    copy_async(&staged, &out[thread_rank()]);
    const float early = staged;
    wait_for_copies();
    out[thread_rank()] = bug ? early : staged;
  });
}

TEST_F(PlantedBug, TooMuchSharedMemory) {
  const auto kernel = [](float* out, bool bug) {
    float& value = shared<float[12 << 10]>()[thread_rank()];
    if (bug) shared<double>();
    out[thread_rank()] = value = 1;
  };
  expect_death(kernel, "more than 48 KiB");
}

TEST_F(PlantedBug, BadLaunchShape) {
  EXPECT_THROW(launch(gpu_, write_ones, {1}, 1025, out_, false), DeviceError);
  EXPECT_THROW(launch(gpu_, write_ones, {0}, kThreads, out_, false), DeviceError);
}

TEST_F(PlantedBug, HostReadsDeviceMemory) {
  ASSERT_TRUE(succeeds(write_ones, false));
  EXPECT_DEATH(*static_cast<volatile float*>(out_) = 0, "");
}

TEST_F(PlantedBug, HostPointerInsideAKernelArgument) {
  const auto run = [&](float* memory) {
    launch(
        gpu_, +[](Elements<float> out) { out[thread_rank()] = 1; }, {1}, kThreads,
        Matrix<float>(memory, kThreads, 1, kThreads));
    return all_ones();
  };
  std::vector<float> host(kThreads);
  EXPECT_TRUE(run(out_));
  EXPECT_DEATH(run(host.data()), "host pointer");
}

TEST_F(PlantedBug, WrongStream) {
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  enqueue_kernel(write_ones, 1, kThreads, other, out_, false);
  EXPECT_FALSE(all_ones());
  cudaStreamDestroy(other);
  EXPECT_TRUE(all_ones());
}

TEST_F(PlantedBug, MissingSynchronization) {
  launch(gpu_, write_ones, {1}, kThreads, out_, false);
  float value = 0;
  cudaMemcpyAsync(&value, out_, sizeof value, cudaMemcpyDeviceToHost, gpu_.stream());
  EXPECT_EQ(value, 0);
  gpu_.synchronize();
  EXPECT_EQ(value, 1);
}

TEST_F(PlantedBug, SolverInfoOnTheHost) {
  cusolverDnHandle_t solver = nullptr;
  cusolverDnCreate(&solver);
  std::vector<char> host(4096);
  int info = 0;
  EXPECT_DEATH(cusolverDnXpotrf(solver, nullptr, CUBLAS_FILL_MODE_UPPER, 2, CUDA_R_64F, out_, 2, CUDA_R_64F,
                                gpu_.workspace<char>(4096), 4096, host.data(), host.size(), &info),
               "info must be in device memory");
  cusolverDnDestroy(solver);
}

#ifdef __SANITIZE_ADDRESS__
TEST_F(PlantedBug, WritePastSharedMemory) {
  const auto kernel = [](float* out, bool bug) {
    float* values = shared<float[kThreads]>();
    out[thread_rank()] = values[thread_rank() + (bug ? 1 : 0)] = 1;
  };
  expect_death(kernel, "heap-buffer-overflow");
}

TEST_F(PlantedBug, WriteIntoAnAllocationsPadding) {
  auto* short_by_one = gpu_.workspace<float>(kThreads - 1);
  EXPECT_DEATH((launch(gpu_, write_ones, {1}, kThreads, short_by_one, false), gpu_.synchronize()),
               "ERROR: AddressSanitizer");
}

TEST_F(PlantedBug, MisalignedPacket) {
  const auto kernel = [](float* out, bool bug) {
    if (thread_rank() < 15) {
      *reinterpret_cast<Packet<float, 4>*>(out + 4 * thread_rank() + (bug ? 1 : 0)) = {1, 1, 1, 1};
    }
    if (thread_rank() >= 60) out[thread_rank()] = 1;
  };
  expect_death(kernel, "misaligned address");
}
#endif

#ifdef GREEDY_EMULATOR_TSAN
TEST_F(PlantedBug, MissingBarriersShowInForwardOrder) {
  expect_death(broadcast_in_block, "data race");
  expect_death(broadcast_in_warp, "data race");
}

TEST_F(PlantedBug, MissingAtomic) {
  const auto kernel = [](float* out, bool bug) {
    int& count = shared<int>();
    if (thread_rank() == 0) count = 0;
    __syncthreads();
    bug ? ++count : atomicAdd(&count, 1);
    __syncthreads();
    out[thread_rank()] = static_cast<float>(count) / kThreads;
  };
  expect_death(kernel, "data race");
}

TEST_F(PlantedBug, TwoBlocksWriteOneAddress) {
  const auto kernel = [](float* out, bool bug) {
    if (bug || blockIdx.x == 0) out[thread_rank()] = 1;
  };
  expect_death(kernel, "data race", 2);
}

TEST_F(PlantedBug, AsynchronousCopyWithoutABarrier) {
  const auto kernel = [](float* out, bool bug) {
    auto& staged = shared<float[kThreads]>();
    out[thread_rank()] = 1;
    copy_async(&staged[thread_rank()], &out[thread_rank()]);
    wait_for_copies();
    if (!bug) __syncthreads();
    out[thread_rank()] = staged[0];
  };
  expect_death(kernel, "data race");
}
#endif

}  // namespace
}  // namespace greedy::cuda
