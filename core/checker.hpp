#pragma once

#include <mutex>

#include "clino/report.hpp"
#include "core/task.hpp"

namespace clino {

// Compares finished tasks with the float64 reference, from any thread and in any order.
class Checker {
 public:
  void compare(const Rect& window, const Task& task, const MetricView& metric);
  void add(const CheckResult& found);
  [[nodiscard]] CheckResult result() const;

 private:
  mutable std::mutex mutex_;
  CheckResult total_;
};

}  // namespace clino
