#pragma once

// Error checking for the CUDA runtime, and RAII owners of its streams, events and memory.

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "clino/errors.hpp"

namespace clino::cuda {

inline constexpr int warp_size = 32;

// Throws DeviceError unless `status` is success. `doing` completes "CUDA failed while ...".
inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would report this error as its own
  throw DeviceError(std::string("CUDA failed while ") + doing + " (" + cudaGetErrorString(status) +
                    "); --device cpu needs no GPU.");
}

// A deleter that calls `Release`. It cannot report a failure, so it clears the error to keep a
// later call from being blamed.
template <auto Release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    if (Release(handle) != cudaSuccess) cudaGetLastError();
  }
};

using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
  return Stream(stream);
}

using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;

// If `sleeps` is true, a thread that waits for the event sleeps. Otherwise the thread spins, which
// is quicker for a short wait.
inline Event make_event(bool sleeps) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event,
                                 cudaEventDisableTiming | (sleeps ? cudaEventBlockingSync : 0)),
        "creating an event");
  return Event(event);
}

template <class T>
using DeviceMemory = std::unique_ptr<T, Releaser<cudaFree>>;

template <class T>
DeviceMemory<T> allocate(std::size_t count) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, count * sizeof(T)), "allocating device memory");
  return DeviceMemory<T>(static_cast<T*>(memory));
}

struct FreeOnStream {
  cudaStream_t stream = nullptr;
  bool is_pooled = true;

  void operator()(void* memory) const {
    if ((is_pooled ? cudaFreeAsync(memory, stream) : cudaFree(memory)) != cudaSuccess)
      cudaGetLastError();
  }
};

// Device memory that is freed in stream order, and so only after the work already queued there.
template <class T>
using StreamMemory = std::unique_ptr<T, FreeOnStream>;

inline int attribute_of_gpu(cudaDeviceAttr which) {
  int gpu = 0;
  int value = 0;
  check(cudaGetDevice(&gpu), "asking about the GPU");
  check(cudaDeviceGetAttribute(&value, which, gpu), "asking about the GPU");
  return value;
}

// Some virtual GPUs have no memory pools. cudaFree() is then safe too, as it waits for all work.
template <class T>
StreamMemory<T> allocate_on(cudaStream_t stream, std::size_t count) {
  if (attribute_of_gpu(cudaDevAttrMemoryPoolsSupported) == 0)
    return {allocate<T>(count).release(), {stream, false}};
  void* memory = nullptr;
  check(cudaMallocAsync(&memory, count * sizeof(T), stream), "allocating device memory");
  return {static_cast<T*>(memory), {stream}};
}

// Returns a copy of `values` on the device, or null if `values` is empty.
template <class T>
StreamMemory<T> copy_on(cudaStream_t stream, const std::vector<T>& values) {
  if (values.empty()) return {};
  auto memory = allocate_on<T>(stream, values.size());
  // The source is not pinned, so CUDA has finished reading it when this call returns.
  check(cudaMemcpyAsync(memory.get(), values.data(), values.size() * sizeof(T),
                        cudaMemcpyHostToDevice, stream),
        "copying to the GPU");
  return memory;
}

}  // namespace clino::cuda
