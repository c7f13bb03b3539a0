#pragma once

// These queue work on `stream`. Every pointer that they are given is to device memory, unless it
// says otherwise. They wait for nothing, and only fit_ranges() allocates.

#include <cuda_runtime_api.h>

#include <span>

#include "core/pipeline/task.hpp"
#include "core/totals/tally.hpp"

namespace clino::cuda {

// Fills the task's planes. The list of them is on the host.
void compute(const Task& task, const MetricView& metric, cudaStream_t stream);

// Steps of that, which do nothing unless the task asks for them.
void fill_elevation(const Task& task, cudaStream_t stream);
void apply_conditions(const Task& task, cudaStream_t stream);

// Its steps with --over, each for the planes of one fit.
void fit_least_squares(const Task& task, Fit fit, const MetricView& metric, cudaStream_t stream);
void fit_ranges(const Task& task, cudaStream_t stream);

// As compute(), and adds the first plane to a tally's first row in the same kernel. Does nothing
// and returns false unless the task is the usual one, which alone has such a kernel.
bool compute_with_totals(const Task& task, const MetricView& metric, const TallyRules& rules,
                         Word* row, cudaStream_t stream);

// As ClassSink does.
void number_classes(View<float> cells, const TallyRules& rules, cudaStream_t stream);

// Makes those cells of the plane nodata.
void blank(const Plane& plane, const Rect* blanks, Index count, cudaStream_t stream);

// Adds the cells to `words`, which are laid out as those of `shape`, a Tally on the host. The
// first row is left alone if it `has_whole`.
void tally(View<const float> cells, float nodata, const MetricView& metric, const Tally& shape,
           const Span* spans, Word* words, bool has_whole, cudaStream_t stream);

// For each Work of kernels/codecs/ and kernels/details/.
template <class Work>
void run_on_teams(const Work& work, Index items, cudaStream_t stream);

}  // namespace clino::cuda
