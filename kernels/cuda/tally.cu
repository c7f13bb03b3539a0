// Statistics on the device. A warp gathers totals in its own registers and shared memory. It adds
// them once to a zone's row, or to its block's, which the block adds once to the whole's. Only sums
// and maxima meet, and nothing reads them before a barrier or the kernel's end, so relaxed atomics
// are enough.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <cuda/atomic>

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

namespace cg = cooperative_groups;

constexpr int warp_size = 32;
constexpr int warps = 8;  // in a block
constexpr auto relaxed = ::cuda::memory_order_relaxed;

using Warp = cg::thread_block_tile<warp_size>;

// Adds to a row that a block shares, or the whole device.
template <::cuda::thread_scope Scope>
struct Row {
  Word* words;

  __device__ void operator()(int at, Word amount) const {
    const ::cuda::atomic_ref<Word, Scope> target(words[at]);
    at < word::sum ? target.fetch_max(amount, relaxed) : target.fetch_add(amount, relaxed);
  }
};

using BlockRow = Row<::cuda::thread_scope_block>;
using DeviceRow = Row<::cuda::thread_scope_device>;

struct Arguments {
  View<const float> cells;
  float nodata;
  MetricView metric;
  TallyRules rules;
  Word* words;
  const Span* spans;
  Index pieces;  // spans, or else stretches of rows
  int pieces_per_warp;
};

__device__ float value_of(float cell, float nodata) {
  return cell == nodata ? NAN : cell;
}

// All of a warp's threads call each method together.
class WarpTotals {
 public:
  __device__ WarpTotals(const Arguments& arguments, const Warp& warp, Word* shared)
      : rules_(arguments.rules), warp_(warp) {
    levels_ = reinterpret_cast<Level*>(shared) + warp.meta_group_rank() * slots(rules_);
    for (int k = warp.thread_rank(); k < slots(rules_); k += warp_size) levels_[k] = {};
    warp.sync();
  }

  // A thread's values, with NaN for nodata and for surplus places, which then add nothing.
  template <int Count, class Area>
  __device__ void add(float (&values)[Count], Area area_at, Word* row) {
    if (rules_.rounding_step > 0) {
      for (float& value : values) value = rounded_to(value, rules_.rounding_step);
    }
    for (const float value : values) {
      lowest_ = fminf(lowest_, value);  // these two ignore NaN
      highest_ = fmaxf(highest_, value);
    }
    const bool all_usual = fmaxf(-lowest_, highest_) * rules_.steps_per_unit <= usual_steps;
    int sum = 0;
    const auto add_usual = [&](float value) {
      const int steps = __float2int_rn(value * rules_.steps_per_unit);  // 0 for NaN
      sum += steps;
      squares_ += static_cast<long long>(steps) * steps;
    };
    if (all_usual) {
      for (const float value : values) add_usual(value);
    } else {
      for (const float value : values) {
        const bool large = fabsf(value) * rules_.steps_per_unit > usual_steps;
        if (large) add_one_large(row, value, rules_.steps_per_unit);
        add_usual(large ? 0.0F : value);
      }
    }
    sum_ += sum;
    add_levels(values, area_at);
    if (rules_.is_direction) add_directions(values);
  }

  // Adds the totals to the row, and starts afresh.
  template <class AnyRow>
  __device__ void flush(AnyRow add_to) {
    const bool any = lowest_ <= highest_;
    const auto largest = [&](std::uint32_t key) {
      return cg::reduce(warp_, any ? key : 0U, cg::greater<std::uint32_t>());
    };
    const std::uint32_t lowest = largest(~ordered(lowest_));
    const std::uint32_t highest = largest(ordered(highest_));
    const long long sum = cg::reduce(warp_, sum_, cg::plus<long long>());
    const Word squares = cg::reduce(warp_, squares_, cg::plus<Word>());
    if (warp_.thread_rank() == 0) {
      add_to(word::lowest, lowest);
      add_to(word::highest, highest);
      add_sums(add_to, sum, squares);
      for (int k = 0; k < 2 && rules_.is_direction; ++k) {
        Word& total = levels_[rules_.levels + k].area;
        add_signed(add_to, k == 0 ? rules_.sines() : rules_.cosines(),
                   static_cast<long long>(total));
        total = 0;
      }
    }
    warp_.sync();
    for (int k = warp_.thread_rank(); k < rules_.levels; k += warp_size) {
      if (levels_[k].cells != 0) add_to(word::cells(k), levels_[k].cells);
      add_wide(add_to, word::area(k), levels_[k].area);
      levels_[k] = {};
    }
    warp_.sync();
    lowest_ = INFINITY;
    highest_ = -INFINITY;
    sum_ = 0;
    squares_ = 0;
  }

  struct Level {
    Word area;
    std::uint32_t cells;
  };

  // A warp has one for each level, and then two whose `area` sums the sines and the cosines.
  __host__ __device__ static int slots(const TallyRules& rules) { return rules.levels + 2; }

 private:
  template <int Count>
  __device__ void add_directions(const float (&values)[Count]) {
    SineAndCosine mine{};
#pragma unroll  // or else every product's values would live in local memory
    for (const float value : values) {
      const SineAndCosine one = direction_in_steps(value);
      mine = {mine.sine + one.sine, mine.cosine + one.cosine};
    }
    const long long sines = cg::reduce(warp_, mine.sine, cg::plus<int>());
    const long long cosines = cg::reduce(warp_, mine.cosine, cg::plus<int>());
    if (warp_.thread_rank() != 0) return;
    levels_[rules_.levels].area += sines;
    levels_[rules_.levels + 1].area += cosines;
  }

  __device__ __noinline__ static void add_one_large(Word* row, float value, float steps_per_unit) {
    add_large(DeviceRow{row}, value, steps_per_unit);
  }

  // Comparing costs the same whichever classes the cells are in: nothing contends for a bin.
  template <int Count, class Area>
  __device__ void add_levels(const float (&values)[Count], Area area_at) {
    for (int level = 0; level < rules_.levels; ++level) {
      const float threshold = rules_.thresholds[level];
      float mine = 0;  // as a float, it keeps out of the way of the integer units
      for (const float value : values) mine += value >= threshold ? 1.0F : 0.0F;
      const int cells = cg::reduce(warp_, static_cast<int>(mine), cg::plus<int>());
      if (warp_.thread_rank() == 0) levels_[level].cells += cells;
    }
    if constexpr (!std::is_null_pointer_v<Area>) {
      std::uint32_t areas[Count];
#pragma unroll
      for (int k = 0; k < Count; ++k) areas[k] = values[k] == values[k] ? area_at(k) : 0;
      for (int level = 0; level < rules_.levels; ++level) {
        Word mine = 0;
#pragma unroll
        for (int k = 0; k < Count; ++k)
          mine += values[k] >= rules_.thresholds[level] ? areas[k] : 0;
        const Word area = cg::reduce(warp_, mine, cg::plus<Word>());
        if (warp_.thread_rank() == 0) levels_[level].area += area;
      }
    }
  }

  const TallyRules& rules_;
  const Warp& warp_;
  Level* levels_;  // only the first thread adds to them
  float lowest_ = INFINITY;
  float highest_ = -INFINITY;
  long long sum_ = 0;
  Word squares_ = 0;
};

constexpr int stretch = 16 * warp_size;  // of a row, taken by a warp at once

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

// A warp takes spans that follow each other, and so are mostly of one zone.
template <bool ByArea>
__global__ void __launch_bounds__(warps* warp_size)
    zones_kernel(const __grid_constant__ Arguments arguments) {
  extern __shared__ Word shared[];
  const Warp warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  const Index begin =
      (Index{blockIdx.x} * warps + warp.meta_group_rank()) * arguments.pieces_per_warp;
  const Index end = min(begin + arguments.pieces_per_warp, arguments.pieces);
  WarpTotals totals(arguments, warp, shared);
  for (Index k = begin; k < end; ++k) {
    const Span span = arguments.spans[k];
    Word* row = arguments.words + Index{span.row} * arguments.rules.row_words();
    add_piece<Tally::longest_span / warp_size, ByArea>(arguments, warp, totals, span.x, span.y,
                                                       span.length, row);
    if (k + 1 == end || arguments.spans[k + 1].row != span.row) totals.flush(DeviceRow{row});
  }
}

// A block's warps take stretches in turn. Blocks start from the end, where results are still in L2.
template <bool ByArea>
__global__ void __launch_bounds__(warps* warp_size)
    whole_kernel(const __grid_constant__ Arguments arguments) {
  extern __shared__ Word shared[];
  const int row_words = arguments.rules.row_words();
  for (int k = threadIdx.x; k < row_words; k += blockDim.x) shared[k] = 0;
  __syncthreads();

  const Warp warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  WarpTotals totals(arguments, warp, shared + row_words);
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
  totals.flush(BlockRow{shared});
  __syncthreads();
  for (int k = threadIdx.x; k < row_words; k += blockDim.x) {
    if (shared[k] != 0) DeviceRow{arguments.words}(k, shared[k]);
  }
}

// A block counts some rows in shared memory, and adds its bins once.
__global__ void histogram_kernel(const __grid_constant__ Arguments arguments, Word* histogram) {
  using BlockCount = ::cuda::atomic_ref<std::uint32_t, ::cuda::thread_scope_block>;
  using DeviceCount = ::cuda::atomic_ref<Word, ::cuda::thread_scope_device>;
  __shared__ std::uint32_t bins[histogram_bins];
  const Warp warp = cg::tiled_partition<warp_size>(cg::this_thread_block());
  const View<const float>& cells = arguments.cells;
  for (int k = threadIdx.x; k < histogram_bins; k += blockDim.x) bins[k] = 0;
  __syncthreads();
  for (Index y = blockIdx.x; y < cells.height; y += gridDim.x) {
    for (Index x = threadIdx.x; x - threadIdx.x < cells.width; x += blockDim.x) {
      const float cell = x < cells.width ? value_of(cells.at(x, y), arguments.nodata) : NAN;
      const float value = rounded_to(cell, arguments.rules.rounding_step);
      const int bin = value == value ? bin_of(value, arguments.rules) : -1;
      // On flat ground, one thread counts for the warp.
      const bool alike = warp.all(bin == warp.shfl(bin, 0));
      if (bin >= 0 && (!alike || warp.thread_rank() == 0)) {
        BlockCount(bins[bin]).fetch_add(alike ? warp_size : 1, relaxed);
      }
    }
  }
  __syncthreads();
  for (int k = threadIdx.x; k < histogram_bins; k += blockDim.x) {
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
  const auto kernel = rules.area_scale != 0 ? (ByZone ? zones_kernel<true> : whole_kernel<true>)
                                            : (ByZone ? zones_kernel<false> : whole_kernel<false>);
  const std::size_t shared = rules.row_words() * sizeof(Word) +
                             warps * WarpTotals::slots(rules) * sizeof(WarpTotals::Level);
  kernel<<<ceil_div(pieces, Index{warps} * arguments.pieces_per_warp), warps * warp_size, shared,
           stream>>>(arguments);
  check(cudaGetLastError(), "launching the totals kernel");
}

}  // namespace

void tally(View<const float> cells, float nodata, const MetricView& metric, const Tally& shape,
           const Span* spans, Word* words, cudaStream_t stream) {
  if (cells.size().cells() == 0) return;
  const Arguments arguments{cells, nodata, metric, shape.rules(), words, spans};
  launch_totals<false>(arguments, ceil_div(cells.width, stretch) * cells.height, stream);
  launch_totals<true>(arguments, std::ssize(shape.spans()), stream);
  if (shape.rules().bins_per_unit > 0) {
    constexpr Index cells_per_block = 1 << 16;
    const Index blocks = std::min(ceil_div(cells.size().cells(), cells_per_block), cells.height);
    histogram_kernel<<<blocks, 512, 0, stream>>>(arguments, words + shape.histogram_start());
    check(cudaGetLastError(), "launching the histogram kernel");
  }
}

}  // namespace clino::cuda
