#pragma once

// The CPU kernels. They run on the calling thread, with the best vector instructions available.

#include <string>

#include "core/pipeline/task.hpp"

namespace clino::cpu {

// Fills the task's planes.
void compute(const Task& task, const MetricView& metric);

// Fills the planes of a task with --over. compute() calls this function when it applies.
void compute_fits(const Task& task, const MetricView& metric);

// Likewise for the products of the horizon. All the planes must have the same rays.
void compute_rays(const Task& task, const MetricView& metric);

// Adds the cells to `into`, on which Tally::prepare() must have been called.
void tally(View<const float> cells, float nodata, const MetricView& metric, Tally& into);

// Returns the name of the instruction set in use, such as "AVX2".
std::string target_name();

// Call these two functions after compute(). Each does nothing unless the task has an elevation
// plane or conditions, respectively.
void fill_elevation(const Task& task);
void apply_conditions(const Task& task);

}  // namespace clino::cpu
