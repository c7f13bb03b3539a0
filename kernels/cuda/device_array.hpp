#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {

// Device memory that grows as needed. Work that uses what it gave before must have finished.
template <class T>
class DeviceArray {
 public:
  // If it must grow, it takes room for `expected` at least.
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

  // Null for no values. They must last until the stream's work has finished.
  const T* upload(const std::vector<T>& values, cudaStream_t stream) {
    if (values.empty()) return nullptr;
    check(cudaMemcpyAsync(room_for(values.size()), values.data(), values.size() * sizeof(T),
                          cudaMemcpyHostToDevice, stream),
          "copying to the GPU");
    return memory_.get();
  }

  // Waits for the stream.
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
