// The CUDA runtime calls that the backend and its tests make, defined against NVIDIA's declarations.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <utility>

#include "emulator/device_memory.hpp"
#include "emulator/emulator.hpp"

// NOLINTBEGIN(readability-identifier-naming): NVIDIA's names for the opaque handles.
struct CUstream_st {};
struct CUmemPoolHandle_st {};
// NOLINTEND(readability-identifier-naming)

namespace emulator {
namespace {

using Queue = std::deque<std::function<void()>>;

/// The null stream is the default one. No stream waits for another.
std::map<cudaStream_t, Queue> queues{{nullptr, {}}, {cudaStreamLegacy, {}}, {cudaStreamPerThread, {}}};
cudaError_t last_error = cudaSuccess;
std::function<bool()> current_saboteur;
bool dry_run = false;

Queue& queue_of(cudaStream_t stream) {
  const auto found = queues.find(stream);
  if (found == queues.end()) fault("used a stream that does not exist");
  return found->second;
}

}  // namespace

Counters& counters() {
  static Counters instance;
  return instance;
}

void fault(const std::string& what) {
  std::fprintf(stderr, "emulator: %s\n", what.c_str());
  std::abort();
}

void set_saboteur(std::function<bool()> saboteur) { current_saboteur = std::move(saboteur); }
bool sabotaged() { return current_saboteur && current_saboteur(); }
void set_dry_run(bool dry) { dry_run = dry; }
bool is_dry_run() { return dry_run; }

void enqueue(cudaStream_t stream, std::function<void()> work) {
  Queue& queue = queue_of(stream);
  if (!dry_run) queue.push_back(std::move(work));
}

cudaError_t fail(cudaError_t error) { return last_error = error; }

}  // namespace emulator

using emulator::fail;
using emulator::on_device;
using emulator::sabotaged;

cudaError_t cudaGetLastError() { return std::exchange(emulator::last_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return emulator::last_error; }

const char* cudaGetErrorString(cudaError_t error) {
  switch (error) {
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorInvalidConfiguration: return "invalid configuration argument";
    case cudaErrorMemoryAllocation: return "out of memory";
    default: return "unknown error";
  }
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  static const pid_t kOwner = getpid();
  if (getpid() != kOwner) return fail(cudaErrorInitializationError);  // As after a fork.
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  *device = 0;
  return cudaSuccess;
}

// A tiny card, so that small tests reach the paths that large problems take on a real one.
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  if (device != 0) return fail(cudaErrorInvalidValue);
  *properties = {};
  std::snprintf(properties->name, sizeof properties->name, "CPU emulator (not a GPU)");
  properties->major = 9;
  properties->memoryPoolsSupported = 1;
  properties->multiProcessorCount = 2;
  properties->l2CacheSize = 64 << 10;
  properties->totalGlobalMem = emulator::kDeviceBytes;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  *total = emulator::kDeviceBytes;
  *free = *total - emulator::counters().live_bytes;
  return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  *attributes = {};
  attributes->type = on_device(address) ? cudaMemoryTypeDevice : cudaMemoryTypeUnregistered;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  *stream = new CUstream_st;
  emulator::queues[*stream];
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  emulator::Queue& queue = emulator::queue_of(stream);
  if (!queue.empty()) {
    emulator::set_device_accessible(true);
    for (; !queue.empty(); queue.pop_front()) queue.front()();
    emulator::set_device_accessible(false);
  }
  return sabotaged() ? fail(cudaErrorUnknown) : cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  cudaStreamSynchronize(stream);
  emulator::queues.erase(stream);
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  if (properties->allocType != cudaMemAllocationTypePinned ||
      properties->location.type != cudaMemLocationTypeDevice) {
    return fail(cudaErrorInvalidValue);
  }
  *pool = new CUmemPoolHandle_st;
  ++emulator::counters().live_handles;
  return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  const bool valid = pool != nullptr && attribute == cudaMemPoolAttrReleaseThreshold && value != nullptr;
  return valid ? cudaSuccess : fail(cudaErrorInvalidValue);
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  delete pool;
  --emulator::counters().live_handles;
  return cudaSuccess;
}

cudaError_t cudaMallocAsync(void** memory, size_t bytes, cudaStream_t stream) {
  emulator::queue_of(stream);
  if (sabotaged()) return fail(cudaErrorMemoryAllocation);
  *memory = emulator::is_dry_run() ? emulator::allocate_sparse(bytes) : emulator::allocate_device(bytes);
  return *memory != nullptr ? cudaSuccess : fail(cudaErrorMemoryAllocation);
}

cudaError_t cudaMallocFromPoolAsync(void** memory, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return pool != nullptr ? cudaMallocAsync(memory, bytes, stream) : fail(cudaErrorInvalidValue);
}

cudaError_t cudaFreeAsync(void* memory, cudaStream_t stream) {
  emulator::queue_of(stream).emplace_back([=] { emulator::release_device(memory); });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  const bool to_device = kind == cudaMemcpyHostToDevice || kind == cudaMemcpyDeviceToDevice;
  const bool from_device = kind == cudaMemcpyDeviceToHost || kind == cudaMemcpyDeviceToDevice;
  if (on_device(to, bytes) != to_device || on_device(from, bytes) != from_device) {
    return fail(cudaErrorInvalidValue);
  }
  if (to_device != from_device) emulator::counters().transferred_bytes += static_cast<std::int64_t>(bytes);
  emulator::enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, size_t bytes, cudaStream_t stream) {
  if (sabotaged()) return fail(cudaErrorUnknown);
  if (!on_device(memory, bytes)) return fail(cudaErrorInvalidValue);
  emulator::enqueue(stream, [=] { std::memset(memory, value, bytes); });
  return cudaSuccess;
}
