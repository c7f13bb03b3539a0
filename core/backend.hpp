#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "core/task.hpp"

namespace clino {

// Runs one task at a time. Each slot of the pipeline has one. Its destructor waits for the task.
class BackendLane {
 public:
  virtual ~BackendLane() = default;

  // The task's heights, planes and tallies, and the metric, belong to the lane until wait()
  // returns.
  virtual void start(const Task& task, const MetricField& metric) = 0;

  // Whether wait() would return at once.
  [[nodiscard]] virtual bool finished() = 0;

  virtual void wait() = 0;

  // After wait(), for a task that needs codecs or details: whether it must be done again without
  // them. That is how damage comes to be named, by the code that names it for the CPU.
  [[nodiscard]] virtual bool declined() const { return false; }

  // Gives the encoded planes' blocks to their stores. If it returns false, the task is declined
  // after all.
  virtual bool store_blocks() { return true; }
};

struct DeviceUsed {
  Device kind;
  std::string name;
};

// A device that computes.
class Backend {
 public:
  virtual ~Backend() = default;

  // `memory` is whole pages, and outlives the lane. A GPU's tasks have their planes in it, and
  // any heights that are on the host; the CPU's may have them anywhere.
  virtual std::unique_ptr<BackendLane> open_lane(std::span<std::byte> memory) = 0;

  [[nodiscard]] virtual DeviceUsed used() const = 0;

  // The device memory that its lanes may take to decode and encode; 0 if it has no codecs.
  [[nodiscard]] virtual Index codec_memory() { return 0; }
};

}  // namespace clino
