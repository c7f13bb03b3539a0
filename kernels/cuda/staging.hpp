#pragma once

#include <array>
#include <span>

#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {

// Double buffering between a file and the GPU, in two small pinned buffers. The GPU copies to or
// from one while the host fills or empties the other. Pinning a whole window would take longer than
// reading it.
class Staging {
 public:
  static constexpr std::size_t usual_bytes = std::size_t{2} << 20;

  // Grows each buffer to at least `bytes`. No copy may be under way.
  void make_room(std::size_t bytes) {
    if (bytes <= bytes_) return;
    bytes_ = 0;
    void* memory = nullptr;
    check(cudaMallocHost(&memory, 2 * bytes), "pinning memory");
    memory_.reset(static_cast<std::byte*>(memory));
    bytes_ = bytes;
  }

  // Returns the buffer for this turn, after waiting for any copy that still uses it.
  std::span<std::byte> buffer(std::size_t turn) {
    check(cudaEventSynchronize(copied_[turn % 2].get()), "copying");
    return {memory_.get() + turn % 2 * bytes_, bytes_};
  }

  // Marks this turn's buffer as busy. Call it after queuing the copies that use the buffer.
  void mark(std::size_t turn, cudaStream_t stream) {
    check(cudaEventRecord(copied_[turn % 2].get(), stream), "copying");
  }

 private:
  std::unique_ptr<std::byte, Releaser<cudaFreeHost>> memory_;
  std::size_t bytes_ = 0;
  std::array<Event, 2> copied_{make_event(false), make_event(false)};
};

}  // namespace clino::cuda
