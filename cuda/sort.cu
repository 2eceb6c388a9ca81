// The one file that includes Thrust, which is slow to compile.
#include <thrust/copy.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>
#include <thrust/system/system_error.h>
#include <thrust/transform.h>

#include "cuda/primitives.hpp"
#include "cuda/thrust_policy.cuh"
#include "greedy/error.hpp"

namespace greedy::cuda {
namespace {

/// Unlike -x, this maps both zeros to +0, which a radix sort might otherwise tell apart.
struct SubtractFromZero {
  GREEDY_SHARED double operator()(double value) const { return 0 - value; }
};

}  // namespace

void top_by_sorting(Gpu& gpu, Vector<const double> scores, Vector<Index> indices, Vector<double> values) try {
  const Index size = scores.rows();
  const Index count = indices.rows();
  auto* keys = gpu.workspace<double>(2 * size);
  auto* order = reinterpret_cast<Index*>(keys + size);
  cudaGetLastError();  // Thrust would report an error that the caller has dealt with as its own.
  with_thrust(gpu, [=](auto policy) {
    thrust::transform(policy, Elements(scores).data, Elements(scores).data + size, keys, SubtractFromZero{});
    thrust::sequence(policy, order, order + size);
    thrust::stable_sort_by_key(policy, keys, keys + size, order);
    thrust::transform(policy, keys, keys + count, Elements(values).data, SubtractFromZero{});
    thrust::copy_n(policy, order, count, Elements(indices).data);
  });
} catch (const thrust::system_error& error) {
  throw DeviceError(std::string("sorting on the GPU failed: ") + error.what());
}

}  // namespace greedy::cuda
