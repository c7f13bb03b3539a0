#pragma once

#include "core/task.hpp"

namespace clino {

// The slope of one cell of a task in plain float64: in degrees, or NaN for nodata. It is written
// from the definition and shares no arithmetic with the kernels, so that it can judge them.
double reference_degrees(const Task& task, const MetricView& metric, Index x, Index y);

// A kernel's result as an angle in degrees, or NaN for nodata.
double result_degrees(const Task& task, Index x, Index y);

}  // namespace clino
