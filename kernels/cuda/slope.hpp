#pragma once

#include <cuda_runtime_api.h>

#include "core/task.hpp"

namespace clino::cuda {

// Queues the task on `stream`. Every pointer in it and in `metric` is to device memory. Allocates
// nothing and waits for nothing.
void slope(const Task& task, const MetricView& metric, cudaStream_t stream);

}  // namespace clino::cuda
