// Computes the height range of each --over window, a band of rows at a time. One kernel works down
// the columns, and a second works along the rows. See fits/range.hpp.

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/outputs.cuh"
#include "kernels/cuda/runtime.hpp"
#include "kernels/fits/range.hpp"

namespace clino::cuda {
namespace {

constexpr int range_threads = 128;
// Results per thread block. Shared memory holds two buffers of this many ranges plus the halo.
constexpr int range_results = 512;

template <class Height>
struct Band {
  Heights<Height> heights;
  FitWindows windows;
  Index top;
  // For each row, the range of each column over the window's height. Starts a reach left of x = 0.
  View<Range<Height>> columns;
};

// A thread takes one stretch of one column.
template <class Height>
__global__ void __launch_bounds__(range_threads)
    down_columns_kernel(const __grid_constant__ Band<Height> band) {
  const FitWindows& windows = band.windows;
  const Index at = Index{blockIdx.x} * range_threads + threadIdx.x;
  if (at >= band.columns.width) return;
  const Index x = at - windows.columns;
  const auto cell = [&](Index row) {
    const Index y = band.top + row;
    if (!windows.has_column(x) || !windows.has_row(y)) return Range<Height>();
    return Range<Height>::of(band.heights.or_nan(__ldg(&band.heights.cells.at(x, y))),
                             band.heights.nodata, windows);
  };
  const int stretch = 2 * windows.rows + 1;
  const Index first = Index{blockIdx.y} * stretch;
  const Index end = min(first + stretch, band.columns.height);
  Range<Height> running;
#pragma unroll 8
  for (Index row = first + stretch - 1; row >= first; --row) {
    running = running.with(cell(row - windows.rows));
    if (row < end) band.columns.at(at, row) = running;
  }
  // Load a group of rows before storing any, because the compiler cannot move a load above a store.
  constexpr int group = 8;
  running = {};
  for (Index row = first + 1; row < end; row += group) {
    Range<Height> upper[group];
    Range<Height> lowest_cell[group];
#pragma unroll
    for (int k = 0; k < group; ++k) {
      if (row + k >= end) continue;
      upper[k] = band.columns.at(at, row + k);
      lowest_cell[k] = cell(row + k + windows.rows);
    }
#pragma unroll
    for (int k = 0; k < group; ++k) {
      running = running.with(lowest_cell[k]);
      if (row + k < end) band.columns.at(at, row + k) = upper[k].with(running);
    }
  }
}

template <class Height, class Outputs>
__global__ void __launch_bounds__(range_threads)
    along_rows_kernel(const __grid_constant__ Band<Height> band,
                      const __grid_constant__ Outputs outputs) {
  extern __shared__ double2 shared_ranges[];
  const int columns = 2 * band.windows.columns + 1;
  const Index left = Index{blockIdx.x} * range_results;
  const auto results = static_cast<int>(min(Index{range_results}, band.heights.cells.width - left));
  const int count = results + columns - 1;
  auto* ranges = reinterpret_cast<Range<Height>*>(shared_ranges);
  Range<Height>* longer = ranges + count;
  for (int k = threadIdx.x; k < count; k += range_threads)
    ranges[k] = band.columns.at(left + k, blockIdx.y);
  __syncthreads();
  int span = 1;
  for (; 2 * span < columns; span *= 2) {
    for (int k = threadIdx.x; k + 2 * span <= count; k += range_threads)
      longer[k] = ranges[k].with(ranges[k + span]);
    __syncthreads();
    Range<Height>* const shorter = ranges;
    ranges = longer;
    longer = shorter;
  }
  const Index y = band.top + blockIdx.y;
  for (int k = threadIdx.x; k < results; k += range_threads) {
    const Index x = left + k;
    const bool has_centre = band.heights.holds(band.heights.cells.at(x, y));
    const Terms<Fit::range> terms{
        {ranges[k].with(ranges[k + columns - span]).term(has_centre, band.windows, x, y)}};
    outputs.template store<1>(x, y, [&](int) { return fitted_cell(terms, BasicMetric<float>{}); });
  }
}

template <class Height>
void launch_bands(const Heights<Height>& heights, const Task& task, cudaStream_t stream) {
  constexpr Index usual_cells = Index{1} << 24;
  const FitWindows windows(task.stencil, heights);
  const auto outputs = outputs_of_fit<Fit::range>(task, Products());
  const Size size = heights.cells.size();
  const Index width = size.width + 2 * windows.columns;
  const Index stretch = 2 * windows.rows + 1;
  const Index rows =
      std::min(size.height, round_up(std::clamp<Index>(usual_cells / width, 1, 1 << 15), stretch));
  const auto memory = allocate_on<Range<Height>>(stream, width * rows);
  const std::size_t shared = 2 * (range_results + 2 * windows.columns) * sizeof(Range<Height>);
  for (Index top = 0; top < size.height; top += rows) {
    const Index height = std::min(rows, size.height - top);
    const Band<Height> band{heights, windows, top, dense_view(memory.get(), {width, height})};
    down_columns_kernel<<<dim3(ceil_div(width, range_threads), ceil_div(height, stretch)),
                          range_threads, 0, stream>>>(band);
    check(cudaGetLastError(), "launching the range kernel");
    along_rows_kernel<<<dim3(ceil_div(size.width, range_results), height), range_threads, shared,
                        stream>>>(band, outputs);
    check(cudaGetLastError(), "launching the range kernel");
  }
}

}  // namespace

void fit_ranges(const Task& task, cudaStream_t stream) {
  std::visit([&](const auto& heights) { launch_bands(heights, task, stream); }, task.heights);
}

}  // namespace clino::cuda
