#pragma once

#include <atomic>
#include <functional>
#include <future>

#include "core/backend.hpp"
#include "core/warnings.hpp"

namespace clino {

// Starts a GPU in the background while the job opens its files and reads.
//
// Without a standby, lanes wait for the GPU and its errors end the job. With one, the standby
// computes until the GPU is ready, and again if it fails: both give the same bits.
class StandbyBackend final : public Backend {
 public:
  // `start_gpu` may return null if the machine has none: then the standby works without a warning.
  StandbyBackend(std::function<std::unique_ptr<Backend>()> start_gpu,
                 std::unique_ptr<Backend> standby, Warnings& warnings);

  std::unique_ptr<BackendLane> open_lane(std::span<std::byte> memory) override;
  [[nodiscard]] DeviceUsed used() const override;

  // Until it has started, or failed to.
  void wait_for_gpu() const { gpu_.wait(); }

 private:
  class Lane;

  std::unique_ptr<Backend> standby_;
  Warnings& warnings_;
  std::atomic<bool> gpu_failed_ = false;
  std::atomic<bool> gpu_used_ = false;
  std::shared_future<std::unique_ptr<Backend>> gpu_;
};

}  // namespace clino
