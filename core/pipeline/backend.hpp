#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/metric.hpp"
#include "core/pipeline/task.hpp"

namespace clino {

// Runs one task at a time on a backend. Each slot of the pipeline has an executor. The destructor
// waits for any task that is still running.
class Executor {
 public:
  virtual ~Executor() = default;

  // The task, all that it points to, and the metric belong to the executor until wait() returns.
  virtual void start(const Task& task, const MetricField& metric) = 0;

  // Whether wait() would return at once.
  [[nodiscard]] virtual bool finished() { return true; }
  virtual void wait() {}
};

struct DeviceUsed {
  Device kind;
  std::string name;
};

// A device that computes.
class Backend {
 public:
  virtual ~Backend() = default;

  // `memory` must be whole pages, and must outlive the executor. On a GPU backend, a task's planes
  // must lie in `memory`, and so must any heights that are on the host. On the CPU they may lie
  // anywhere.
  virtual std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) = 0;
  [[nodiscard]] virtual DeviceUsed used() const = 0;

  // Whether executors may run on the library caller's thread. CUDA's may not, because they change
  // the thread's current GPU.
  [[nodiscard]] virtual bool may_use_callers_thread() const { return false; }

  // Returns the bytes of device memory that executors may use for the stages in offload.hpp, or 0
  // if the backend has no such stages.
  [[nodiscard]] virtual Index codec_memory() { return 0; }
};

}  // namespace clino
