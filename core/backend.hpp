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
};

struct DeviceUsed {
  Device kind;
  std::string name;
};

// A device that computes.
class Backend {
 public:
  virtual ~Backend() = default;

  // `memory` is whole pages, and outlives the lane. A GPU's tasks have their heights and planes in
  // it; the CPU's may have them anywhere.
  virtual std::unique_ptr<BackendLane> open_lane(std::span<std::byte> memory) = 0;

  [[nodiscard]] virtual DeviceUsed used() const = 0;
};

}  // namespace clino
