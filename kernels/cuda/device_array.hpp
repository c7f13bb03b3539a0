#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {

// Device memory that grows as needed. Growing discards the contents, so any work that uses an
// earlier pointer must have finished before the next room_for() or upload().
template <class T>
class DeviceArray {
 public:
  // Returns room for `count` elements. If the array must grow, it allocates at least `expected`.
  T* room_for(std::size_t count, std::size_t expected = 0) {
    if (count > capacity_) {
      capacity_ = 0;
      memory_.reset();
      const std::size_t with_spare =
          std::max(expected, count + std::min(count / 2, (std::size_t{8} << 20) / sizeof(T)));
      memory_ = allocate<T>(with_spare);
      capacity_ = with_spare;
    }
    return memory_.get();
  }

  // Queues a copy of `values` to the device. Returns the device pointer, or null if `values` is
  // empty. `values` must stay alive until the stream's work has finished.
  const T* upload(const std::vector<T>& values, cudaStream_t stream) {
    if (values.empty()) return nullptr;
    check(cudaMemcpyAsync(room_for(values.size()), values.data(), values.size() * sizeof(T),
                          cudaMemcpyHostToDevice, stream),
          "copying to the GPU");
    return memory_.get();
  }

  // Copies the first into.size() elements to the host, and waits for the stream.
  void fetch(std::span<T> into, cudaStream_t stream) const {
    check(cudaMemcpyAsync(into.data(), data(), into.size_bytes(), cudaMemcpyDeviceToHost, stream),
          "copying from the GPU");
    check(cudaStreamSynchronize(stream), "copying from the GPU");
  }

  [[nodiscard]] T* data() const { return memory_.get(); }

 private:
  DeviceMemory<T> memory_;
  std::size_t capacity_ = 0;
};

}  // namespace clino::cuda
