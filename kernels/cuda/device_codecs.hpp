#pragma once

// The host's side of decoding and encoding on the GPU. All that is queued here must have finished
// before the same object is used again.

#include "kernels/codecs/decoding.hpp"
#include "kernels/codecs/encode_work.hpp"
#include "kernels/cuda/device_array.hpp"
#include "kernels/cuda/staging.hpp"

namespace clino::cuda {

class DeviceDecoder {
 public:
  // Reads the blocks, sends them, and queues their decoding into `heights`, which are on the GPU
  // and NaN. False if a file cannot be read.
  template <class Height>
  bool start(codecs::Decoding& decoding, View<Height> heights, std::byte* scratch, Staging& staging,
             cudaStream_t stream);

  // Waits for the stream.
  [[nodiscard]] bool declined(cudaStream_t stream) const;

 private:
  DeviceArray<codecs::PlacedBlock> blocks_;
  DeviceArray<codecs::Trouble> trouble_;
};

class DeviceEncoder {
 public:
  static Index scratch_bytes(const Encoding& encoding);

  // `cells` are on the GPU, and are changed.
  void start(const Encoding& encoding, View<float> cells, std::byte* scratch, cudaStream_t stream);

  // Waits for the stream.
  [[nodiscard]] bool declined(cudaStream_t stream);

  // After that, brings the blocks back a few at a time.
  void store(const Encoding& encoding, Staging& staging, cudaStream_t stream) const;

 private:
  DeviceArray<codecs::Byte> bytes_;
  DeviceArray<float> reduced_;
  DeviceArray<int> sizes_;
  std::vector<int> sizes_on_host_;
};

}  // namespace clino::cuda
