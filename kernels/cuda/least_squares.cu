#include "kernels/cuda/descent.cuh"
#include "kernels/cuda/kernels.hpp"

namespace clino::cuda {
namespace {

// Level 0 is nearly always enough. If the first pass meets larger heights, the strip is repeated
// for each level from the coarsest down to 0, and each pass overwrites the windows that fit its
// level.
template <Fit How, class Count, class Height, class Outputs>
__global__ void __launch_bounds__(StripPass<How, Count, Height, Outputs>::most_threads)
    strips_kernel(const __grid_constant__ StripArguments<How, Count, Height, Outputs> all) {
  __shared__ unsigned long long levels_met;
  if (threadIdx.x == 0) levels_met = 0;
  __syncthreads();
  unsigned long long left = 0;
  for (int level = 0, passes = 1;; ++passes) {
    StripPass(all, level, levels_met).run();
    __syncthreads();
    if (passes == 1 && levels_met != 0) left = levels_met | 1;
    if (left == 0) return;
    __syncthreads();
    level = 63 - __clzll(static_cast<long long>(left));
    left ^= 1ULL << level;
  }
}

template <Fit How, class Count, class Height>
void launch_strips(const Heights<Height>& heights, const Task& task, const MetricView& metric,
                   cudaStream_t stream) {
  const auto outputs = outputs_of_fit<How>(task, Products());
  using Outputs = std::remove_const_t<decltype(outputs)>;
  using Own = StripPass<How, Count, Height, Outputs>;
  const auto kernel = strips_kernel<How, Count, Height, Outputs>;

  // Make strips wide enough that the lead-in columns, which give no results, are a small part of
  // each.
  const FitWindows windows(task.stencil, heights);
  const Size size = heights.cells.size();
  const Index lead = round_up(2 * windows.columns, Own::per_thread);
  const int most_shared = attribute_of_gpu(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 1024;
  Index threads = round_up(
      ceil_div(std::min(std::max<Index>(10 * lead, 512), size.width + lead), Own::per_thread),
      warp_size);
  while (threads > Own::most_threads || Own::shared_bytes(threads) > most_shared)
    threads -= warp_size;
  const Index width = threads * Own::per_thread - lead;
  if (width <= 0) {
    throw DeviceError(
        "This GPU has too little shared memory for curvature over so many columns; use --device "
        "cpu.");
  }

  // Make strips tall enough that the lead-in rows are a small part too, unless that would leave too
  // few strips to keep the GPU busy.
  const Index across = ceil_div(size.width, width);
  const Index at_once = attribute_of_gpu(cudaDevAttrMultiProcessorCount) *
                        std::max<Index>(2048 / (threads * Own::per_thread), 1);
  const Index height = std::min<Index>(
      std::max(3 * windows.rows, 64), std::max<Index>(ceil_div(size.height * across, at_once), 16));

  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most_shared),
        "asking for shared memory");
  kernel<<<dim3(ceil_div(size.height, height), across), threads, Own::shared_bytes(threads),
           stream>>>(
      {heights,
       metric,
       LeastSquares<How, Count>(windows),
       FixedPoint(How, reach_of(task.stencil), task.step),
       outputs,
       std::ranges::all_of(task.planes, [](const Plane& one) { return rows_are_aligned(one.out); }),
       static_cast<int>(lead),
       {width, height}});
  check(cudaGetLastError(), "launching the least-squares kernel");
}

}  // namespace

void fit_least_squares(const Task& task, Fit fit, const MetricView& metric, cudaStream_t stream) {
  std::visit(
      [&]<class Height>(const Heights<Height>& heights) {
        using Wide = std::uint64_t;
        if (fit == Fit::mean) return launch_strips<Fit::mean, Wide>(heights, task, metric, stream);
        if (fit == Fit::quadratic)
          return launch_strips<Fit::quadratic, Wide>(heights, task, metric, stream);
        if constexpr (std::is_same_v<Height, float>) {
          if (LeastSquares<Fit::plane, std::uint32_t>::can_count(FitWindows(task.stencil, heights)))
            return launch_strips<Fit::plane, std::uint32_t>(heights, task, metric, stream);
        }
        launch_strips<Fit::plane, Wide>(heights, task, metric, stream);
      },
      task.heights);
}

}  // namespace clino::cuda
