#pragma once

#include "core/backend.hpp"
#include "core/pool.hpp"
#include "kernels/cuda/device_codecs.hpp"
#include "kernels/cuda/device_details.hpp"
#include "kernels/cuda/device_metric.hpp"
#include "kernels/cuda/device_tally.hpp"

namespace clino::cuda {

// What a lane has on the device. Making one stalls the GPU, so each tile's lanes inherit the
// last's.
struct Workspace {
  DeviceArray<std::byte> mirror;   // of the slot's memory
  DeviceArray<std::byte> scratch;  // for the decoder, and then for each encoder
  Staging staging;
  DeviceMetric metric;
  DeviceArray<Rect> blanks;
  DeviceDecoder decoder;
  std::vector<DeviceTally> tallies;  // these three for each plane
  std::vector<DeviceDetails> details;
  std::vector<DeviceEncoder> encoders;
  Event done = make_event(true);
  Stream stream = make_stream();
};

class Workspaces : public Pool<Workspace> {
 public:
  Workspaces() : Pool([] { return std::make_unique<Workspace>(); }) {}
};

// Mirrors a slot's memory on the device. A task is copies in, kernels and copies out on the lane's
// own stream, so that those of different lanes overlap.
class Lane final : public BackendLane {
 public:
  Lane(int gpu, std::span<std::byte> memory, Workspaces& workspaces);
  ~Lane() override;

  void start(const Task& task, const MetricField& metric) override;
  bool finished() override;
  void wait() override;
  [[nodiscard]] bool declined() const override { return declined_; }
  bool store_blocks() override;

  [[nodiscard]] cudaStream_t stream() const { return own_->stream.get(); }

 private:
  template <class T>
  std::remove_const_t<T>* mirrored(T* host) const;
  void pin();
  void copy(View<float> from, View<float> to);
  template <class Height>
  bool send(Heights<Height>& heights, std::byte* scratch);

  int gpu_;
  std::span<std::byte> memory_;
  std::unique_ptr<std::byte, Releaser<cudaHostUnregister>> pinned_;  // once cells are copied
  Workspaces& workspaces_;
  std::unique_ptr<Workspace> own_;

  // Of the task in hand.
  std::vector<Plane> planes_;
  std::vector<Rect> blanks_;
  std::unique_ptr<codecs::Decoding> decoding_;
  bool declined_ = false;
};

}  // namespace clino::cuda
