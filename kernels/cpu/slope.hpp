#pragma once

#include <string>

#include "core/task.hpp"

namespace clino::cpu {

// Runs the task on the calling thread, with the best vector instructions that the CPU has.
void slope(const Task& task, const MetricView& metric);

// The name of those instructions.
std::string target_name();

}  // namespace clino::cpu
