#include "core/checker.hpp"

#include <cmath>
#include <tuple>

#include "core/reference.hpp"

namespace clino {
namespace {

// Ties go to the first cell in reading order, so that the result does not depend on the threads.
void keep_worse(CheckResult& result, double difference, Index column, Index row) {
  if (difference > result.max_difference ||
      (difference == result.max_difference &&
       std::tie(row, column) < std::tie(result.row, result.column))) {
    result.max_difference = difference;
    result.column = column;
    result.row = row;
  }
}

}  // namespace

void Checker::compare(const Rect& window, const Task& task, const MetricView& metric) {
  CheckResult found;
  for (Index y = 0; y < window.height; ++y) {
    for (Index x = 0; x < window.width; ++x) {
      const double expected = reference_degrees(task, metric, x, y);
      const double actual = result_degrees(task, x, y);
      const bool stray_nan = std::isnan(task.out.at(x, y)) && !std::isnan(task.out_nodata);
      if (stray_nan || std::isnan(expected) != std::isnan(actual)) {
        ++found.nodata_mismatches;
      } else if (!std::isnan(expected)) {
        keep_worse(found, std::abs(actual - expected), window.x + x, window.y + y);
      }
    }
  }
  const std::scoped_lock lock(mutex_);
  total_.cells += window.cells();
  total_.nodata_mismatches += found.nodata_mismatches;
  keep_worse(total_, found.max_difference, found.column, found.row);
}

CheckResult Checker::result() const {
  const std::scoped_lock lock(mutex_);
  return total_;
}

}  // namespace clino
