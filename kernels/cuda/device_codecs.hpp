#pragma once

// The host's side of decoding and encoding on the GPU. The work that an object has queued must have
// finished before that object is started again.

#include "kernels/codecs/decoding.hpp"
#include "kernels/codecs/encode_work.hpp"
#include "kernels/cuda/device_array.hpp"
#include "kernels/cuda/staging.hpp"

namespace clino::cuda {

class DeviceDecoder {
 public:
  // Reads the compressed blocks, sends them to the GPU, and queues their decoding into `heights`.
  // `heights` must be on the GPU and filled with NaN. Returns false if a file cannot be read.
  template <class Height>
  bool start(codecs::Decoding& decoding, View<Height> heights, std::byte* scratch, Staging& staging,
             cudaStream_t stream);

  // Waits for the stream. Returns whether the window must be decoded by the CPU instead.
  [[nodiscard]] bool declined(cudaStream_t stream) const;

 private:
  DeviceArray<codecs::PlacedBlock> blocks_;
  DeviceArray<codecs::DecodeProblems> trouble_;
};

class DeviceEncoder {
 public:
  static Index scratch_bytes(const Encoding& encoding);

  // Queues the encoding of `cells`, which must be on the GPU. Encoding modifies the cells.
  void start(const Encoding& encoding, View<float> cells, std::byte* scratch, cudaStream_t stream);

  // Waits for the stream. Returns whether the window must be encoded by the CPU instead.
  [[nodiscard]] bool declined(cudaStream_t stream);

  // Copies the encoded blocks to the host a few at a time, and passes each to encoding.store().
  // Call this only after declined() has returned false.
  void store(const Encoding& encoding, Staging& staging, cudaStream_t stream) const;

 private:
  DeviceArray<codecs::Byte> bytes_;
  DeviceArray<float> reduced_;
  DeviceArray<int> sizes_;
  std::vector<int> sizes_on_host_;
};

}  // namespace clino::cuda
