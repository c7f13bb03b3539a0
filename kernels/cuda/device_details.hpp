#pragma once

#include <memory>

#include "kernels/cuda/device_array.hpp"
#include "kernels/cuda/kernels.hpp"
#include "kernels/details/gathering.hpp"

namespace clino::cuda {

// Runs a details::Gathering on the device.
class DeviceDetails {
 public:
  void upload(Tally& tally, Size window, const Ground& ground, cudaStream_t stream) {
    gathering_ = std::make_unique<details::Gathering>(tally, window, ground);
    weighted_.upload(gathering_->weighted(), stream);
    batches_.upload(gathering_->batches(), stream);
    words_.room_for(gathering_->word_count());
    bytes_.room_for(gathering_->byte_room());
  }

  // `spans` are the tally's.
  void gather(View<const float> cells, float nodata, const MetricView& metric, const Span* spans,
              cudaStream_t stream) {
    check(cudaMemsetAsync(words_.data(), 0, gathering_->word_count() * sizeof(Word), stream),
          "clearing totals");
    gathering_->gather(cells, nodata, metric,
                       {weighted_.data(), batches_.data(), spans, words_.data(), bytes_.data()},
                       [&](const auto& work, Index items) { run_on_teams(work, items, stream); });
  }

  // Waits for the stream. False if the work was declined.
  bool fetch(cudaStream_t stream) {
    const std::unique_ptr<details::Gathering> gathering = std::move(gathering_);
    std::vector<Word> words(gathering->word_count());
    words_.fetch(words, stream);
    if (words[details::is_declined] != 0) return false;
    std::vector<std::uint8_t> bytes(words[details::bytes_used]);
    if (!bytes.empty()) bytes_.fetch(bytes, stream);
    gathering->finish(words, bytes);
    return true;
  }

 private:
  std::unique_ptr<details::Gathering> gathering_;
  DeviceArray<WeightedCell> weighted_;
  DeviceArray<details::Batch> batches_;
  DeviceArray<Word> words_;
  DeviceArray<std::uint8_t> bytes_;
};

}  // namespace clino::cuda
