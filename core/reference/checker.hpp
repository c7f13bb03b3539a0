#pragma once

#include <mutex>

#include "clino/report.hpp"
#include "core/pipeline/task.hpp"

namespace clino {

// Compares finished tasks with the float64 reference, from any thread and in any order.
class Checker {
 public:
  void compare(const Rect& window, const Task& task, const MetricView& metric);
  void add(const CheckResult& found);
  // These two check a task with conditions. after_conditions() takes planes that were computed
  // without the conditions, and returns the cells that they should hold with them. compare() then
  // counts the cells of the real run that differ from `expected`.
  static std::vector<float> after_conditions(const Task& task);
  void compare(const Task& task, const std::vector<float>& expected);

  [[nodiscard]] CheckResult result() const;

 private:
  void compare_planes(const Rect& window, const Task& task, const MetricView& metric);

  mutable std::mutex mutex_;
  CheckResult total_;
};

}  // namespace clino
