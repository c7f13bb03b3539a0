#pragma once

#include "core/backend.hpp"
#include "kernels/cuda/device_metric.hpp"
#include "kernels/cuda/device_tally.hpp"

namespace clino::cuda {

// Pins a slot's memory and mirrors it on the device. A task is a copy in, kernels and a copy out
// on the lane's own stream, so that those of different lanes overlap.
class Lane final : public BackendLane {
 public:
  Lane(int gpu, std::span<std::byte> memory);
  ~Lane() override;

  void start(const Task& task, const MetricField& metric) override;
  bool finished() override;
  void wait() override;

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

 private:
  template <class T>
  T* mirrored(T* host) const;

  int gpu_;
  std::unique_ptr<std::byte, Releaser<cudaHostUnregister>> pinned_;
  DeviceMemory<std::byte> mirror_;
  DeviceMetric metric_;
  std::vector<DeviceTally> tallies_;  // of the task in hand
  std::vector<Plane> planes_;
  Stream stream_;
};

}  // namespace clino::cuda
