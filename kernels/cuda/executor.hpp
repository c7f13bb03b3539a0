#pragma once

#include "core/pipeline/offload.hpp"
#include "core/pool.hpp"
#include "kernels/cuda/device_codecs.hpp"
#include "kernels/cuda/device_metric.hpp"
#include "kernels/cuda/device_tally.hpp"
#include "kernels/cuda/device_weighted_totals.hpp"

namespace clino::cuda {

// An executor's resources on the device. Creating a workspace stalls the GPU, so workspaces are
// pooled, and each tile's executors reuse those of the previous tile.
struct Workspace {
  DeviceArray<std::byte> mirror;   // the device's copy of the slot's memory
  DeviceArray<std::byte> scratch;  // for the decoder, and then for each encoder
  Staging staging;
  DeviceMetric metric;
  DeviceArray<Rect> blanks;
  DeviceDecoder decoder;
  std::vector<DeviceTally> tallies;  // these three vectors have an element for each plane
  std::vector<DeviceWeightedTotals> weighted;
  std::vector<DeviceEncoder> encoders;
  Event done = make_event(true);
  Stream stream = make_stream();
};

class Workspaces : public Pool<Workspace> {
 public:
  Workspaces() : Pool([] { return std::make_unique<Workspace>(); }) {}
};

// Runs tasks on a GPU, in a mirror of the slot's memory. Each executor queues its uploads, kernels
// and downloads on a separate stream, so that the work of different executors overlaps.
class StreamExecutor final : public OffloadExecutor {
 public:
  StreamExecutor(int gpu, std::span<std::byte> memory, Workspaces& workspaces);
  ~StreamExecutor() override;

  void start_with(const Task& task, const MetricField& metric, const Offload& offload) override;
  bool finished() override;
  void wait() override;
  void store_blocks() override;

  [[nodiscard]] cudaStream_t stream() const { return workspace_->stream.get(); }

 private:
  template <class T>
  std::remove_const_t<T>* mirrored(T* host) const;
  void pin();
  void copy(View<float> from, View<float> to);
  template <class Height>
  bool send(Heights<Height>& heights, std::byte* scratch);

  int gpu_;
  std::span<std::byte> memory_;
  std::unique_ptr<std::byte, Releaser<cudaHostUnregister>> pinned_;  // null until first needed
  Workspaces& workspaces_;
  std::unique_ptr<Workspace> workspace_;

  // The state of the current task.
  const Offload* offload_ = nullptr;
  std::vector<Plane> planes_;
  std::vector<Rect> blanks_;
  std::unique_ptr<codecs::Decoding> decoding_;
  bool declined_ = false;
};

}  // namespace clino::cuda
