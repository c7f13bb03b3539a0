#pragma once

#include <memory>

#include "kernels/cuda/device_array.hpp"
#include "kernels/cuda/kernels.hpp"
#include "kernels/weighted_totals/gathering.hpp"

namespace clino::cuda {

// Runs a weighted_totals::Gathering on the device.
class DeviceWeightedTotals {
 public:
  void upload(Tally& tally, Size window, const Ground& ground, cudaStream_t stream) {
    gathering_ = std::make_unique<weighted_totals::Gathering>(tally, window, ground);
    weighted_.upload(gathering_->weighted(), stream);
    batches_.upload(gathering_->batches(), stream);
    words_.room_for(gathering_->word_count());
    bytes_.room_for(gathering_->byte_room());
  }

  // Queues the gathering. `spans` is the device's copy of the tally's spans.
  void gather(View<const float> cells, float nodata, const MetricView& metric, const Span* spans,
              cudaStream_t stream) {
    check(cudaMemsetAsync(words_.data(), 0, gathering_->word_count() * sizeof(Word), stream),
          "clearing totals");
    gathering_->gather(cells, nodata, metric,
                       {weighted_.data(), batches_.data(), spans, words_.data(), bytes_.data()},
                       [&](const auto& work, Index items) { run_on_teams(work, items, stream); });
  }

  // Waits for the stream, and stores the weighted totals in the tally. Returns false if the GPU
  // declined the work, which the CPU must then do.
  bool fetch(cudaStream_t stream) {
    const std::unique_ptr<weighted_totals::Gathering> gathering = std::move(gathering_);
    std::vector<Word> words(gathering->word_count());
    words_.fetch(words, stream);
    if (words[weighted_totals::is_declined] != 0) return false;
    std::vector<std::uint8_t> bytes(words[weighted_totals::bytes_used]);
    if (!bytes.empty()) bytes_.fetch(bytes, stream);
    gathering->finish(words, bytes);
    return true;
  }

 private:
  std::unique_ptr<weighted_totals::Gathering> gathering_;
  DeviceArray<WeightedCell> weighted_;
  DeviceArray<weighted_totals::Batch> batches_;
  DeviceArray<Word> words_;
  DeviceArray<std::uint8_t> bytes_;
};

}  // namespace clino::cuda
