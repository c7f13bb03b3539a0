#include "core/pipeline/standby_backend.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {

template <class Action>
bool StandbyBackend::try_gpu(Action action) {
  try {
    if (gpu_failed_ || !gpu_.get()) return false;
    action(*gpu_.get());
    return true;
  } catch (const DeviceError& error) {
    if (!gpu_failed_.exchange(true))
      warnings_.add(fmt::format("The CPU took over from the GPU: {}", error.what()));
    return false;
  }
}

// Gives each task to the GPU until the GPU fails. It then declines the current task, and any later
// task that needs the GPU's codecs, so that the caller resubmits them in a form that the standby
// can run.
class StandbyBackend::Relay final : public OffloadExecutor {
 public:
  Relay(StandbyBackend& owner, std::span<std::byte> memory)
      : owner_(owner), memory_(memory), standby_(owner.standby_->open_executor(memory)) {}

  void start_with(const Task& task, const MetricField& metric, const Offload& offload) override {
    const bool started = on_gpu([&](Backend& backend) {
      if (!gpu_) gpu_ = backend.open_executor(memory_);
      auto* with_stages = dynamic_cast<OffloadExecutor*>(gpu_.get());
      with_stages != nullptr ? with_stages->start_with(task, metric, offload)
                             : gpu_->start(task, metric);
    });
    on_standby_ = !started && !offload.uses_codecs();
    if (on_standby_) standby_->start(task, metric);
  }

  bool finished() override { return !gpu_ || gpu_->finished(); }

  void wait() override {
    if (on_standby_) return standby_->wait();
    if (!on_gpu([&](Backend&) { gpu_->wait(); })) throw Declined();
    owner_.gpu_used_ = true;
  }

  void store_blocks() override {
    if (!on_gpu([&](Backend&) { dynamic_cast<OffloadExecutor&>(*gpu_).store_blocks(); }))
      throw Declined();
  }

 private:
  template <class Action>
  bool on_gpu(Action action) {
    if (owner_.try_gpu(action)) return true;
    gpu_.reset();  // the destructor waits, so no late copy overwrites the standby's results
    return false;
  }

  StandbyBackend& owner_;
  std::span<std::byte> memory_;
  std::unique_ptr<Executor> standby_;
  std::unique_ptr<Executor> gpu_;  // null once the GPU has failed
  bool on_standby_ = false;
};

StandbyBackend::StandbyBackend(std::function<std::unique_ptr<Backend>()> start_gpu,
                               std::unique_ptr<Backend> standby, Warnings& warnings)
    : standby_(std::move(standby)),
      warnings_(warnings),
      gpu_(std::async(std::launch::async, std::move(start_gpu))) {}

std::unique_ptr<Executor> StandbyBackend::open_executor(std::span<std::byte> memory) {
  if (!standby_) return gpu_.get()->open_executor(memory);
  return std::make_unique<Relay>(*this, memory);
}

DeviceUsed StandbyBackend::used() const {
  return !standby_ || gpu_used_ ? gpu_.get()->used() : standby_->used();
}

Index StandbyBackend::codec_memory() {
  if (!standby_) return gpu_.get()->codec_memory();
  Index bytes = 0;
  try_gpu([&](Backend& gpu) { bytes = gpu.codec_memory(); });
  return bytes;
}

}  // namespace clino
