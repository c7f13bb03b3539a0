#include "core/standby_backend.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "core/totals/tally.hpp"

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

class StandbyBackend::Lane final : public BackendLane {
 public:
  Lane(StandbyBackend& owner, std::span<std::byte> memory)
      : owner_(owner), memory_(memory), standby_(owner.standby_->open_lane(memory)) {}

  void start(const Task& task, const MetricField& metric) override {
    task_ = &task;
    metric_ = &metric;
    const bool started = on_gpu([&](Backend& backend) {
      if (!gpu_) gpu_ = backend.open_lane(memory_);
      gpu_->start(task, metric);
    });
    if (!started) start_standby();
  }

  bool finished() override { return !gpu_ || gpu_->finished(); }

  void wait() override {
    if (gpu_ && on_gpu([&](Backend&) { gpu_->wait(); })) {
      owner_.gpu_used_ = true;
      return;
    }
    if (!standby_started_) start_standby();
    if (!task_->needs_codecs()) standby_->wait();
  }

  [[nodiscard]] bool declined() const override {
    return gpu_ ? gpu_->declined() : task_->needs_codecs();
  }

  bool store_blocks() override {
    bool stored = false;
    return on_gpu([&](Backend&) { stored = gpu_->store_blocks(); }) && stored;
  }

 private:
  template <class Action>
  bool on_gpu(Action action) {
    standby_started_ = false;
    if (owner_.try_gpu(action)) return true;
    gpu_.reset();  // waits, so that no late copy lands on the standby's results
    return false;
  }

  void start_standby() {
    standby_started_ = true;
    if (task_->needs_codecs()) return;
    for (const Plane& plane : task_->planes) {  // some totals may have arrived
      if (plane.tally != nullptr) plane.tally->prepare();
    }
    standby_->start(*task_, *metric_);
  }

  StandbyBackend& owner_;
  std::span<std::byte> memory_;
  std::unique_ptr<BackendLane> standby_;
  std::unique_ptr<BackendLane> gpu_;  // null once the GPU has failed
  const Task* task_ = nullptr;
  const MetricField* metric_ = nullptr;
  bool standby_started_ = false;
};

StandbyBackend::StandbyBackend(std::function<std::unique_ptr<Backend>()> start_gpu,
                               std::unique_ptr<Backend> standby, Warnings& warnings)
    : standby_(std::move(standby)),
      warnings_(warnings),
      gpu_(std::async(std::launch::async, std::move(start_gpu))) {}

std::unique_ptr<BackendLane> StandbyBackend::open_lane(std::span<std::byte> memory) {
  if (!standby_) return gpu_.get()->open_lane(memory);
  return std::make_unique<Lane>(*this, memory);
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
