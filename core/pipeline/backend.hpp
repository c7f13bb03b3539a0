#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/metric.hpp"
#include "core/pipeline/task.hpp"

namespace clino {

// Runs one task at a time on a backend. Each slot of the pipeline has one. Its destructor waits for
// the task in hand.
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

  // `memory` is whole pages, and outlives the executor. A GPU's tasks have their planes in it, and
  // any heights that are on the host. The CPU's tasks may have them anywhere.
  virtual std::unique_ptr<Executor> open_executor(std::span<std::byte> memory) = 0;
  [[nodiscard]] virtual DeviceUsed used() const = 0;

  // Whether it may run on a caller's thread. CUDA may not, as it changes the thread's current GPU.
  [[nodiscard]] virtual bool may_use_callers_thread() const { return false; }

  // The device memory that its executors may take for the stages of offload.hpp; 0 if it has none.
  [[nodiscard]] virtual Index codec_memory() { return 0; }
};

}  // namespace clino
