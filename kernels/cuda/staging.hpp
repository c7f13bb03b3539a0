#pragma once

#include <array>
#include <span>

#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {

// Two small pinned buffers between a file and the GPU: one is copied while the other is read into
// or written from. Pinning a whole window would take longer than reading it.
class Staging {
 public:
  static constexpr std::size_t usual_bytes = std::size_t{2} << 20;

  // Of each buffer. No copy may be under way.
  void make_room(std::size_t bytes) {
    if (bytes <= bytes_) return;
    bytes_ = 0;
    void* memory = nullptr;
    check(cudaMallocHost(&memory, 2 * bytes), "pinning memory");
    memory_.reset(static_cast<std::byte*>(memory));
    bytes_ = bytes;
  }

  // Once any copy that used it has finished.
  std::span<std::byte> buffer(std::size_t turn) {
    check(cudaEventSynchronize(copied_[turn % 2].get()), "copying");
    return {memory_.get() + turn % 2 * bytes_, bytes_};
  }

  // After the copies that use the buffer have been queued.
  void mark(std::size_t turn, cudaStream_t stream) {
    check(cudaEventRecord(copied_[turn % 2].get(), stream), "copying");
  }

 private:
  std::unique_ptr<std::byte, Releaser<cudaFreeHost>> memory_;
  std::size_t bytes_ = 0;
  std::array<Event, 2> copied_{make_event(false), make_event(false)};
};

}  // namespace clino::cuda
