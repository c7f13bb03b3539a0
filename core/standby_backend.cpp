#include "core/standby_backend.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "core/totals/tally.hpp"

namespace clino {

class StandbyBackend::Lane final : public BackendLane {
 public:
  Lane(StandbyBackend& owner, std::span<std::byte> memory)
      : owner_(owner), memory_(memory), standby_(owner.standby_->open_lane(memory)) {}

  void start(const Task& task, const MetricField& metric) override {
    task_ = &task;
    metric_ = &metric;
    on_gpu_ = false;
    if (!owner_.gpu_failed_ &&
        owner_.gpu_.wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
      try_gpu([&] {
        const auto& backend = owner_.gpu_.get();
        if (!backend) return;
        if (!gpu_) gpu_ = backend->open_lane(memory_);
        gpu_->start(task, metric);
        on_gpu_ = true;
      });
    }
    if (!on_gpu_) standby_->start(task, metric);
  }

  bool finished() override { return on_gpu_ ? gpu_->finished() : standby_->finished(); }

  void wait() override {
    if (on_gpu_) {
      if (try_gpu([&] { gpu_->wait(); })) {
        owner_.gpu_used_ = true;
        return;
      }
      for (const Plane& plane : task_->planes) {  // some totals may have arrived
        if (plane.tally != nullptr) plane.tally->prepare();
      }
      standby_->start(*task_, *metric_);
    }
    standby_->wait();
  }

 private:
  template <class Action>
  bool try_gpu(Action action) {
    try {
      action();
      return true;
    } catch (const DeviceError& error) {
      gpu_.reset();  // waits, so that no late copy lands on the standby's results
      on_gpu_ = false;
      if (!owner_.gpu_failed_.exchange(true)) {
        owner_.warnings_.add(fmt::format("The CPU took over from the GPU: {}", error.what()));
      }
      return false;
    }
  }

  StandbyBackend& owner_;
  std::span<std::byte> memory_;
  std::unique_ptr<BackendLane> standby_;
  std::unique_ptr<BackendLane> gpu_;
  const Task* task_ = nullptr;
  const MetricField* metric_ = nullptr;
  bool on_gpu_ = false;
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

}  // namespace clino
