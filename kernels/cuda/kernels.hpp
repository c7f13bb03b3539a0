#pragma once

// These functions queue work on `stream` and return without waiting. Every pointer that they are
// given points to device memory, unless its comment says otherwise. Any scratch memory is
// allocated on the stream.
// They throw DeviceError if a launch fails.

#include <cuda_runtime_api.h>

#include <span>

#include "core/pipeline/task.hpp"
#include "core/totals/tally.hpp"

namespace clino::cuda {

// Fills the task's planes. The `task.planes` array itself is in host memory.
void compute(const Task& task, const MetricView& metric, cudaStream_t stream);

// Computes every layer of a batch in one launch. Does nothing, and returns false, unless the layers
// are small, the products are 3x3 ones, and each plane's layers follow each other without a gap.
bool compute_batch(const Task& task, const MetricView& metric, const BatchLayers& layers,
                   cudaStream_t stream);

// The last steps of compute(). Each does nothing unless the task has an elevation plane or
// conditions, respectively.
void fill_elevation(const Task& task, cudaStream_t stream);
void apply_conditions(const Task& task, cudaStream_t stream);

// The steps of compute() for --over. Each call fills the planes whose products use one kind of fit.
void fit_least_squares(const Task& task, Fit fit, const MetricView& metric, cudaStream_t stream);
void fit_ranges(const Task& task, cudaStream_t stream);

// The step of compute() for the products of the horizon. `metric.sun` is in host memory.
void search_rays(const Task& task, const MetricView& metric, cudaStream_t stream);

// Like compute(), but the same kernel also adds the results to `row`, a tally's first row. That
// fused kernel exists only for the usual task: slope alone, as an angle, from aligned Float32
// heights. For a task that it cannot handle, this function does nothing and returns false.
bool compute_with_totals(const Task& task, const MetricView& metric, const TallyRules& rules,
                         Word* row, cudaStream_t stream);

// Replaces each value by its class number, as ClassSink does on the host.
void number_classes(View<float> cells, const TallyRules& rules, cudaStream_t stream);

// Sets the plane to nodata within each of the `count` rectangles at `blanks`.
void blank(const Plane& plane, const Rect* blanks, Index count, cudaStream_t stream);

// Adds the cells to `words`, which have the layout of `shape`, a Tally on the host.
// `first_row_done` means that compute_with_totals() has already filled the first row, which is then
// left alone.
void tally(View<const float> cells, float nodata, const MetricView& metric, const Tally& shape,
           const Span* spans, Word* words, bool first_row_done, cudaStream_t stream);

// Runs `work` with one thread block for each item (see team.hpp). teams.cu instantiates it for each
// Work of kernels/codecs/ and kernels/weighted_totals/.
template <class Work>
void run_on_teams(const Work& work, Index items, cudaStream_t stream);

}  // namespace clino::cuda
