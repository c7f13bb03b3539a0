// Statistics of results that are on the device.

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/warp_totals.cuh"

namespace clino::cuda {
namespace {

constexpr int warps = 8;  // per thread block

struct Arguments {
  View<const float> cells;
  float nodata;
  MetricView metric;
  TallyRules rules;
  Word* words;
  const Span* spans;
  Index pieces;  // the number of zone spans, or of row stretches for whole_kernel
  int pieces_per_warp;
};

constexpr int stretch = 16 * warp_size;  // the cells of a row that a warp takes at once

// Totals `length` cells from (x, y), with `Count` of them for each thread.
template <int Count, bool ByArea>
__device__ void add_piece(const Arguments& arguments, const Warp& warp, WarpTotals& totals, Index x,
                          Index y, int length, Word* row) {
  const float* first = &arguments.cells.at(x, y);
  const int lane = warp.thread_rank();
  const auto place = [&](int k) { return 4 * (k / 4 * warp_size + lane) + k % 4; };
  float values[Count];
  if (length == Count * warp_size && reinterpret_cast<std::uintptr_t>(first) % 16 == 0) {
#pragma unroll
    for (int k = 0; k < Count; k += 4) {
      const float4 four = __ldcs(reinterpret_cast<const float4*>(first + place(k)));
      values[k] = four.x, values[k + 1] = four.y, values[k + 2] = four.z, values[k + 3] = four.w;
    }
  } else {
#pragma unroll
    for (int k = 0; k < Count; ++k) values[k] = place(k) < length ? first[place(k)] : NAN;
  }
  if (arguments.nodata == arguments.nodata) {
    for (float& value : values) value = value_of(value, arguments.nodata);
  }
  if constexpr (ByArea) {
    const auto area_at = [&](int k) {
      return area_of(arguments.metric.at(x + place(k), y), arguments.rules.area_scale);
    };
    totals.add(values, area_at, row);
  } else {
    totals.add(values, nullptr, row);
  }
}

// Totals the zones. Each warp takes consecutive spans, which mostly belong to the same zone.
template <bool ByArea>
__global__ void __launch_bounds__(warps* warp_size)
    zones_kernel(const __grid_constant__ Arguments arguments) {
  extern __shared__ Word shared[];
  const Warp warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  const Index begin =
      (Index{blockIdx.x} * warps + warp.meta_group_rank()) * arguments.pieces_per_warp;
  const Index end = min(begin + arguments.pieces_per_warp, arguments.pieces);
  WarpTotals totals(arguments.rules, warp, shared);
  for (Index k = begin; k < end; ++k) {
    const Span span = arguments.spans[k];
    Word* row = arguments.words + Index{span.row} * arguments.rules.row_words();
    add_piece<Tally::longest_span / warp_size, ByArea>(arguments, warp, totals, span.x, span.y,
                                                       span.length, row);
    if (k + 1 == end || arguments.spans[k + 1].row != span.row) totals.flush(DeviceRow{row});
  }
}

// Totals the whole window. A block's warps take stretches in turn. Blocks work backwards from the
// window's end, because the results written last are still in L2.
template <bool ByArea>
__global__ void __launch_bounds__(warps* warp_size)
    whole_kernel(const __grid_constant__ Arguments arguments) {
  total_in_block(arguments.rules, arguments.words, [&](const Warp& warp, WarpTotals& totals) {
    const Index width = arguments.cells.width;
    const Index across = (width + stretch - 1) / stretch;
    const Index first =
        arguments.pieces - 1 -
        (Index{blockIdx.x} * warps * arguments.pieces_per_warp + warp.meta_group_rank());
    Index column = first % across;
    Index y = first / across;
    for (int k = 0; k < arguments.pieces_per_warp && k * warps <= first; ++k) {
      const Index x = column * stretch;
      add_piece<stretch / warp_size, ByArea>(arguments, warp, totals, x, y,
                                             min(Index{stretch}, width - x), arguments.words);
      for (column -= warps; column < 0; column += across) --y;
    }
  });
}

// Each block builds a histogram of some rows in shared memory, and adds it to the global histogram
// once. The shared bins have 32 bits, so a bin that overflows adds its carry to the global bin
// immediately.
template <bool ByArea>
__global__ void histogram_kernel(const __grid_constant__ Arguments arguments, Word* histogram) {
  using BlockCount = ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_block>;
  using DeviceCount = ::cuda::atomic_ref<Word, ::cuda::thread_scope_device>;
  extern __shared__ std::uint32_t bins[];
  const Warp warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  const View<const float>& cells = arguments.cells;
  const TallyRules& rules = arguments.rules;
  for (int k = threadIdx.x; k < rules.bins(); k += blockDim.x) bins[k] = 0;
  __syncthreads();
  for (Index y = blockIdx.x; y < cells.height; y += gridDim.x) {
    for (Index x = threadIdx.x; x - threadIdx.x < cells.width; x += blockDim.x) {
      const float cell = x < cells.width ? value_of(cells.at(x, y), arguments.nodata) : NAN;
      const float value = rules.as_stored(cell);
      const int bin = value == value ? bin_of(value, rules) : -1;
      // If every lane has the same bin, as on flat ground, one thread counts for the whole warp.
      const bool alike = warp.all(bin == warp.shfl(bin, 0));
      Word weight = alike ? warp_size : 1;
      if constexpr (ByArea) {
        weight = bin >= 0 ? rules.weight_of(area_at(x, y, arguments.metric, rules)) : 0;
        if (alike) weight = cg::reduce(warp, weight, cg::plus<Word>());
      }
      if (bin < 0 || (alike && warp.thread_rank() != 0)) continue;
      const auto low = static_cast<std::uint32_t>(weight);
      const std::uint32_t before = BlockCount(bins[bin]).fetch_add(low, relaxed);
      if constexpr (ByArea) {
        if (const Word carry = (before + weight) >> 32 << 32)
          DeviceCount(histogram[bin]).fetch_add(carry, relaxed);
      }
    }
  }
  __syncthreads();
  for (int k = threadIdx.x; k < rules.bins(); k += blockDim.x) {
    if (bins[k] != 0) DeviceCount(histogram[k]).fetch_add(bins[k], relaxed);
  }
}

template <bool ByZone>
void launch_totals(Arguments arguments, Index pieces, cudaStream_t stream) {
  if (pieces == 0) return;
  constexpr Index enough_warps = ByZone ? 1 << 14 : 1 << 16;
  constexpr Index most = run_cells / (ByZone ? Tally::longest_span : stretch);
  arguments.pieces = pieces;
  arguments.pieces_per_warp = static_cast<int>(std::min(ceil_div(pieces, enough_warps), most));
  const TallyRules& rules = arguments.rules;
  const auto kernel = rules.by_area() ? (ByZone ? zones_kernel<true> : whole_kernel<true>)
                                      : (ByZone ? zones_kernel<false> : whole_kernel<false>);
  const std::size_t shared = shared_for_totals(rules, warps);
  kernel<<<ceil_div(pieces, Index{warps} * arguments.pieces_per_warp), warps * warp_size, shared,
           stream>>>(arguments);
  check(cudaGetLastError(), "launching the totals kernel");
}

}  // namespace

void tally(View<const float> cells, float nodata, const MetricView& metric, const Tally& shape,
           const Span* spans, Word* words, bool first_row_done, cudaStream_t stream) {
  if (cells.size().cells() == 0) return;
  const Arguments arguments{cells, nodata, metric, shape.rules(), words, spans};
  if (!first_row_done)
    launch_totals<false>(arguments, ceil_div(cells.width, stretch) * cells.height, stream);
  launch_totals<true>(arguments, std::ssize(shape.spans()), stream);
  if (shape.rules().bins_per_unit > 0) {
    constexpr Index cells_per_block = 1 << 16;
    const Index blocks = std::min(ceil_div(cells.size().cells(), cells_per_block), cells.height);
    const int bins = shape.rules().bins();
    const std::size_t shared = bins * sizeof(std::uint32_t);
    Word* histogram = words + shape.histogram_start();
    histogram_kernel<false><<<blocks, 512, shared, stream>>>(arguments, histogram);
    if (shape.rules().by_area())
      histogram_kernel<true><<<blocks, 512, shared, stream>>>(arguments, histogram + bins);
    check(cudaGetLastError(), "launching the histogram kernel");
  }
}

}  // namespace clino::cuda
