#pragma once

// These queue work on `stream`. Every pointer that they are given is to device memory, unless it
// says otherwise. They allocate nothing and wait for nothing.

#include <cuda_runtime_api.h>

#include <span>

#include "core/task.hpp"
#include "core/totals/tally.hpp"

namespace clino::cuda {

// Fills the task's planes, in one launch. The list of them is on the host.
void compute(const Task& task, const MetricView& metric, cudaStream_t stream);

// Adds the cells to `words`, which are laid out as those of `shape`, a Tally on the host.
void tally(View<const float> cells, float nodata, const MetricView& metric, const Tally& shape,
           const Span* spans, Word* words, cudaStream_t stream);

// For each Work of kernels/codecs/.
template <class Work>
void run_on_teams(const Work& work, Index items, cudaStream_t stream);

}  // namespace clino::cuda
