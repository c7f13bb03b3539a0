#pragma once

#include <atomic>
#include <functional>
#include <future>

#include "core/pipeline/offload.hpp"
#include "core/warnings.hpp"

namespace clino {

// Starts a GPU in the background while the job opens its files.
//
// The standby is a second backend that takes over if the GPU fails; both give the same bits. If the
// standby is null, the GPU's errors end the job.
class StandbyBackend final : public Backend {
 public:
  // `start_gpu` may return null if the machine has no GPU. The standby then does the work, and no
  // warning is given.
  StandbyBackend(std::function<std::unique_ptr<Backend>()> start_gpu,
                 std::unique_ptr<Backend> standby, Warnings& warnings);

  std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) override;
  [[nodiscard]] DeviceUsed used() const override;
  [[nodiscard]] Index codec_memory() override;

 private:
  class Relay;

  // Waits until the GPU has started, and calls action(gpu). Returns false if there is no GPU, if it
  // failed earlier, or if it fails in this call.
  template <class Action>
  bool try_gpu(Action action);

  std::unique_ptr<Backend> standby_;
  Warnings& warnings_;
  std::atomic<bool> gpu_failed_ = false;
  std::atomic<bool> gpu_used_ = false;
  std::shared_future<std::unique_ptr<Backend>> gpu_;
};

}  // namespace clino
