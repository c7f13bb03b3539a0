#pragma once

// These run on the calling thread, with the best vector instructions that the CPU has.

#include <string>

#include "core/pipeline/task.hpp"

namespace clino::cpu {

// Fills the task's planes.
void compute(const Task& task, const MetricView& metric);

// The same, for a task with --over.
void compute_fits(const Task& task, const MetricView& metric);

// Adds the cells to a tally that has been prepared.
void tally(View<const float> cells, float nodata, const MetricView& metric, Tally& into);

// The name of the instructions.
std::string target_name();

// These two follow compute(), and do nothing unless the task asks for them.
void fill_elevation(const Task& task);
void apply_conditions(const Task& task);

}  // namespace clino::cpu
