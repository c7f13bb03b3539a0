#pragma once

#include "kernels/cuda/device_array.hpp"
#include "kernels/cuda/kernels.hpp"

namespace clino::cuda {

// The device's counterpart of a Tally. Call upload(), then one of the counting methods, then
// fetch().
class DeviceTally {
 public:
  void upload(Tally& on_host, cudaStream_t stream) {
    tally_ = &on_host;
    spans_.upload(on_host.spans(), stream);
    words_.room_for(on_host.words().size());
  }

  // Computes a task, and counts its first plane.
  void compute_and_count(const Task& task, const MetricView& metric, cudaStream_t stream) {
    Word* words = cleared(stream);
    const bool first_row_done = compute_with_totals(task, metric, tally_->rules(), words, stream);
    if (!first_row_done) compute(task, metric, stream);
    const Plane& plane = task.planes.front();
    tally(plane.out.read_only(), plane.nodata, metric, *tally_, spans_.data(), words,
          first_row_done, stream);
  }

  void count(View<const float> cells, float nodata, const MetricView& metric, cudaStream_t stream) {
    tally(cells, nodata, metric, *tally_, spans_.data(), cleared(stream), false, stream);
  }

  // Copies the totals into the host's Tally, and waits for the stream.
  void fetch(cudaStream_t stream) { words_.fetch(tally_->words(), stream); }

  [[nodiscard]] const Span* spans() const { return spans_.data(); }

 private:
  Word* cleared(cudaStream_t stream) {
    check(cudaMemsetAsync(words_.data(), 0, tally_->words().size_bytes(), stream),
          "clearing totals");
    return words_.data();
  }

  Tally* tally_ = nullptr;
  DeviceArray<Span> spans_;
  DeviceArray<Word> words_;
};

}  // namespace clino::cuda
