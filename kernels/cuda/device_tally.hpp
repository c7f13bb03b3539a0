#pragma once

#include "kernels/cuda/device_array.hpp"
#include "kernels/cuda/kernels.hpp"

namespace clino::cuda {

// A Tally's stand-in on the device.
class DeviceTally {
 public:
  void upload(Tally& on_host, cudaStream_t stream) {
    tally_ = &on_host;
    spans_.upload(on_host.spans(), stream);
    words_.room_for(on_host.words().size());
  }

  void count(View<const float> cells, float nodata, const MetricView& metric, cudaStream_t stream) {
    const std::span<Word> on_host = tally_->words();
    Word* words = words_.room_for(on_host.size());
    check(cudaMemsetAsync(words, 0, on_host.size_bytes(), stream), "clearing totals");
    tally(cells, nodata, metric, *tally_, spans_.data(), words, stream);
  }

  // Waits for the stream.
  void fetch(cudaStream_t stream) { words_.fetch(tally_->words(), stream); }

 private:
  Tally* tally_ = nullptr;
  DeviceArray<Span> spans_;
  DeviceArray<Word> words_;
};

}  // namespace clino::cuda
