#pragma once

// Least-squares fits for --over. A thread block moves down a vertical strip of the raster. Each
// thread keeps running moments for a few columns, and reads the columns that leave its windows from
// shared memory. A prefix sum across the strip, of the change that each thread's columns make to a
// window, gives every thread the moments of the window just left of its first cell.

#include "kernels/cuda/outputs.cuh"
#include "kernels/fits/least_squares.hpp"

namespace clino::cuda {

template <Fit How, class Count, class Height, class Outputs>
struct StripArguments {
  Heights<Height> heights;
  MetricView metric;
  LeastSquares<How, Count> solver;
  FixedPoint fixed;
  Outputs outputs;
  bool aligned;  // whether every output row starts on a 16-byte boundary
  int lead;      // columns at a strip's start that only fill its first window
  Size strip;
};

// One step of a warp scan: adds the word of the lane `step` places earlier, if that lane exists.
// PTX's predicate avoids a select instruction.
CLINO_FORMULA void add_earlier(std::uint32_t& word, int step) {
  asm volatile(
      "{ .reg .b32 t; .reg .pred p;"
      "  shfl.sync.up.b32 t|p, %0, %1, 0, -1;"
      "  @p add.u32 %0, %0, t; }"
      : "+r"(word)
      : "r"(step));
}

CLINO_FORMULA void add_earlier(std::uint64_t& word, int step) {
  auto low = static_cast<std::uint32_t>(word);
  auto high = static_cast<std::uint32_t>(word >> 32);
  asm volatile(
      "{ .reg .b32 t, u; .reg .pred p;"
      "  shfl.sync.up.b32 t|p, %0, %2, 0, -1;"
      "  shfl.sync.up.b32 u, %1, %2, 0, -1;"
      "  @p add.cc.u32 %0, %0, t;"
      "  @p addc.u32 %1, %1, u; }"
      : "+r"(low), "+r"(high)
      : "r"(step));
  word = std::uint64_t{high} << 32 | low;
}

// An exclusive prefix sum over the warp. On entry, `sums` is the change that this thread's
// `columns` make to a window; on return, it is the total change made by the warp's earlier threads.
// `of_warp` receives the warp's total. The origin is moved to the strip's start, so that moments
// can be added.
template <class Sums>
CLINO_FORMULA void sum_in_warp(Sums& sums, int columns, Sums& of_warp) {
  sums.move_right(-columns * static_cast<int>(threadIdx.x + 1));
  Sums up_to = sums;
#pragma unroll
  for (int step = 1; step < warp_size; step *= 2) {
#pragma unroll
    for (auto& word : up_to.all) add_earlier(word, step);
  }
  if (threadIdx.x % warp_size == warp_size - 1) of_warp = up_to;
#pragma unroll
  for (int k = 0; k < Sums::count; ++k) sums.all[k] = up_to.all[k] - sums.all[k];
}

// One thread's pass down its columns, at one level of FixedPoint.
template <Fit How, class Count, class Height, class Outputs>
class StripPass {
  using Solver = LeastSquares<How, Count>;
  using Sum = typename Solver::Sum;
  using HeightMoments = typename Solver::HeightMoments;
  using LackingMoments = typename Solver::LackingMoments;

  struct alignas(16) Column {
    alignas(16) typename HeightMoments::Column heights;
    typename LackingMoments::Column lacking;
  };
  struct alignas(16) OfWarp {
    HeightMoments heights;
    LackingMoments lacking;
  };

 public:
  static constexpr int per_thread = 4;  // columns
  static constexpr int most_threads = 512;

  // Shared memory has a Column of zeros, each thread's Columns, and then an OfWarp for each warp.
  // The gap puts neighbouring threads in different banks.
  static constexpr int thread_bytes = per_thread * sizeof(Column) + 16;
  __host__ __device__ static constexpr int shared_bytes(int threads) {
    return sizeof(Column) + threads * thread_bytes + threads / warp_size * sizeof(OfWarp);
  }

  CLINO_FORMULA StripPass(const StripArguments<How, Count, Height, Outputs>& all, int level,
                          unsigned long long& levels_met)
      : all_(all),
        windows_(all.solver.windows()),
        levels_met_(levels_met),
        limit_(fmin(all.fixed.limit(level), nextafter(Height{height_limit}, Height{INFINITY}))),
        per_step_(1 / all.fixed.resolution(level)),
        resolution_(all.fixed.resolution(level)) {
    // The rightmost strip is scheduled first, because it lies on an edge and is therefore slow.
    const Index left = (blockIdx.y == 0 ? gridDim.y - 1 : blockIdx.y - 1) * all.strip.width;
    const Index right = min(left + all.strip.width, all.heights.cells.width);
    x_ = left - all.lead + threadIdx.x * per_thread;
    idle_ = x_ >= right;
#pragma unroll
    for (int k = 0; k < per_thread; ++k) {
      if (windows_.has_column(x_ + k + windows_.columns)) stored_mask_ |= 1U << k;
      if (x_ + k >= left && x_ + k < right) output_mask_ |= 1U << k;
      const int leaves =
          static_cast<int>(threadIdx.x) * per_thread + k - (2 * windows_.columns + 1);
      leaving_at_[k] = leaves < 0 ? 0 : place_of(leaves / per_thread, leaves % per_thread);
      own_column(k) = {};
    }
    if (threadIdx.x == 0) column_at(0) = {};
  }

  CLINO_FORMULA void run() {
    const Index top = blockIdx.x * all_.strip.height;
    const int rows = static_cast<int>(min(all_.strip.height, all_.heights.cells.height - top));
    const int reach = windows_.rows;
    const Index stride = all_.heights.cells.stride;
    const Height* first = &all_.heights.cells.at(x_ + windows_.columns, top);
    // Rows count from the top of the strip.
    const auto first_stored = static_cast<int>(max(windows_.stored.y - top, Index{-reach}));
    const auto end_stored =
        static_cast<int>(min(windows_.stored.bottom() - top, Index{rows + reach}));
    const auto load_row = [&](int row) {
      return load(first + row * stride, row >= first_stored && row < end_stored ? stored_mask_ : 0);
    };

    // Load the first window's rows several at a time, as there is no other work to hide the
    // latency.
    constexpr int at_once = 4;
    int row = -reach;
#pragma unroll 1
    for (; row + at_once <= reach; row += at_once) {
      Cells entering[at_once];
#pragma unroll
      for (int k = 0; k < at_once; ++k) entering[k] = load_row(row + k);
#pragma unroll
      for (const Cells& cells : entering) slide_down(cells, {}, false);
    }

    Cells entering = load_row(row);
    Cells leaving{};
#pragma unroll 1
    for (row -= reach; row < rows; ++row) {
      slide_down(entering, leaving, row > 0);
      entering = load_row(row + 1 + reach);  // loaded early, to overlap with this row's work
      if (row < 0) continue;
      leaving = load_row(row - reach);
      along_row(top + row);
    }
  }

 private:
  static constexpr unsigned all_columns = (1U << per_thread) - 1;

  struct Cells {
    Height of[per_thread];
  };

  CLINO_FORMULA static int place_of(int thread, int k) {
    return sizeof(Column) + thread * thread_bytes + k * sizeof(Column);
  }
  template <class T = Column>
  CLINO_FORMULA static T& column_at(int place) {
    extern __shared__ __align__(16) std::byte strip_memory[];
    return *reinterpret_cast<T*>(strip_memory + place);
  }
  CLINO_FORMULA static Column& own_column(int k) { return column_at(place_of(threadIdx.x, k)); }
  CLINO_FORMULA static OfWarp& of_warp(int warp) {
    return column_at<OfWarp>(place_of(blockDim.x, 0) + warp * sizeof(OfWarp));
  }

  CLINO_FORMULA static Cells load(const Height* first, unsigned which) {
    Cells cells;
    if (which == all_columns) {
#pragma unroll
      for (int k = 0; k < per_thread; ++k) cells.of[k] = __ldg(first + k);
    } else {
#pragma unroll
      for (int k = 0; k < per_thread; ++k)
        cells.of[k] = (which >> k & 1) != 0 ? __ldg(first + k) : not_a_number<Height>;
    }
    return cells;
  }

  CLINO_FORMULA bool fits(Height height) const {
    return fabs(height) < limit_ && height != all_.heights.nodata;
  }

  CLINO_FORMULA void void_fills(Cells& cells) const {
    bool any_large = false;
#pragma unroll
    for (const Height height : cells.of) any_large |= fabs(height) >= all_.heights.least_fill;
    if (!any_large) return;
#pragma unroll
    for (Height& height : cells.of) height = all_.heights.or_nan(height);
  }

  CLINO_FORMULA Sum integer(Height height) const {
    if constexpr (std::is_same_v<Height, float>) return __float2ll_rn(height * per_step_);
    return __double2ll_rn(height * per_step_);
  }

  CLINO_FORMULA Count lack_of(Height height) const {
    return fits(height) ? 0 : is_valid(height, all_.heights.nodata) ? Solver::too_large : 1;
  }

  CLINO_FORMULA void slide_down(Cells entering, Cells leaving, bool any_leave) {
    if (all_.heights.least_fill < INFINITY) {
      void_fills(entering);
      void_fills(leaving);
    }
    bool all_fit = !lacks_;

#pragma unroll
    for (const Height height : entering.of) all_fit &= fits(height);
    if (!all_fit && !idle_) {
      Count any = 0;
#pragma unroll
      for (int k = 0; k < per_thread; ++k) {
        auto lacking = own_column(k).lacking;
        const Count lack = lack_of(entering.of[k]);
        lacking.slide_down(lack, any_leave ? lack_of(leaving.of[k]) : 0, windows_.rows);
        own_column(k).lacking = lacking;
        any |= lacking.all[0];
      }
      lacks_ = any != 0;
      if (any >= Solver::too_large) note_levels(entering);
#pragma unroll
      for (int k = 0; k < per_thread; ++k) {
        if (!fits(entering.of[k])) entering.of[k] = 0;
        if (!fits(leaving.of[k])) leaving.of[k] = 0;
      }
    }
#pragma unroll
    for (int k = 0; k < per_thread; ++k)
      heights_[k].slide_down(integer(entering.of[k]), integer(leaving.of[k]), windows_.rows);
  }

  __device__ __noinline__ static void note_level(FixedPoint fixed, Height height,
                                                 unsigned long long& levels_met) {
    atomicOr(&levels_met, 1ULL << fixed.level_of(height));
  }

  CLINO_FORMULA void note_levels(const Cells& cells) const {
#pragma unroll
    for (const Height height : cells.of) {
      if (lack_of(height) == Solver::too_large) note_level(all_.fixed, height, levels_met_);
    }
  }

  CLINO_FORMULA void along_row(Index y) {
    __shared__ bool warp_lacks[warp_size];
    const int warp = threadIdx.x / warp_size;
    const int lane = threadIdx.x % warp_size;
#pragma unroll
    for (int k = 0; k < per_thread; ++k) own_column(k).heights = heights_[k];
    const bool lacks = __any_sync(~0U, lacks_);
    if (lane == 0) warp_lacks[warp] = lacks;
    const bool any_lack = __syncthreads_or(lacks_) != 0;

    // This warp's windows can lack cells only if this warp does, or an earlier warp within their
    // reach.
    const bool may_lack =
        any_lack &&
        __any_sync(~0U, lane <= warp &&
                            (warp - lane - 1) * warp_size * per_thread <= 2 * windows_.columns &&
                            warp_lacks[lane]);
    Cells centres{};
    if (may_lack || How == Fit::mean) centres = load(&all_.heights.cells.at(x_, y), output_mask_);
    if (may_lack && all_.heights.least_fill < INFINITY) void_fills(centres);

    OfWarp window{};
    typename HeightMoments::Column leaving[per_thread];
#pragma unroll
    for (int k = 0; k < per_thread; ++k) {
      leaving[k] = column_at(leaving_at_[k]).heights;
      window.heights.slide_right(heights_[k], leaving[k], windows_.columns);
    }
    sum_in_warp(window.heights, per_thread, of_warp(warp).heights);
    if (may_lack) {
#pragma unroll
      for (int k = 0; k < per_thread; ++k) slide_lacking(window, k);
      sum_in_warp(window.lacking, per_thread, of_warp(warp).lacking);
    } else if (any_lack && lane == 0) {
      of_warp(warp).lacking = {};
    }
    __syncthreads();
    if (output_mask_ != 0)
      may_lack ? finish<true>(window, leaving, centres, y)
               : finish<false>(window, leaving, centres, y);
    if (any_lack) __syncthreads();  // before the next row overwrites the lacking moments
  }

  CLINO_FORMULA void slide_lacking(OfWarp& window, int k) const {
    window.lacking.slide_right(own_column(k).lacking, column_at(leaving_at_[k]).lacking,
                               windows_.columns);
  }

  template <bool MayLack>
  CLINO_FORMULA void finish(OfWarp window,
                            const typename HeightMoments::Column (&leaving)[per_thread],
                            const Cells& centres, Index y) const {
#pragma unroll 2
    for (unsigned warp = 0; warp < threadIdx.x / warp_size; ++warp) {
      window.heights.add(of_warp(warp).heights);
      if (MayLack) window.lacking.add(of_warp(warp).lacking);
    }
    window.heights.move_right(per_thread * static_cast<int>(threadIdx.x));
    if (MayLack) window.lacking.move_right(per_thread * static_cast<int>(threadIdx.x));

    Terms<How> terms[per_thread];
    unsigned wanted = output_mask_;
#pragma unroll
    for (int k = 0; k < per_thread; ++k) {
      const Height centre = centres.of[k];
      window.heights.slide_right(heights_[k], leaving[k], windows_.columns);
      if constexpr (MayLack) {
        slide_lacking(window, k);
        terms[k] = all_.solver.solve_any(window.heights, window.lacking, integer(centre),
                                         fits(centre), x_ + k, y, resolution_);
        if (terms[k].of[0] == for_a_coarser_level) wanted &= ~(1U << k);
      } else {
        terms[k] = all_.solver.solve_complete(window.heights, integer(centre), resolution_);
      }
    }
    store(terms, wanted, y);
  }

  CLINO_FORMULA void store(const Terms<How> (&terms)[per_thread], unsigned wanted, Index y) const {
    const MetricView& metric = all_.metric;
    Cell<float> cells[per_thread];
    if (How != Fit::mean && metric.patches != nullptr) {
#pragma unroll
      for (int k = 0; k < per_thread; ++k)
        cells[k] =
            fitted_cell(terms[k], metric.in_patch((output_mask_ >> k & 1) != 0 ? x_ + k : x_, y));
    } else {
      const Metric own = metric.of_row(y);
#pragma unroll
      for (int k = 0; k < per_thread; ++k) cells[k] = fitted_cell(terms[k], own);
    }
    all_.outputs.for_each([&](const auto& output) {
      float values[per_thread];
      // Branch on the variant once for all four cells, so that their dependency chains overlap.
      const auto fill = [&](int known) {
        auto product = output.product;
        product.variant = known;
#pragma unroll
        for (int k = 0; k < per_thread; ++k)
          values[k] = result_of(product, cells[k], output.nodata);
      };
      const int variant = output.product.variant;
      variant == 0 || output.product.variants == 1 ? fill(0) : fill(variant);
      float* first = &output.out.at(x_, y);
      if (all_.aligned && wanted == all_columns) {
        __stcs(reinterpret_cast<float4*>(first),
               float4{values[0], values[1], values[2], values[3]});
        return;
      }
#pragma unroll
      for (int k = 0; k < per_thread; ++k) {
        if ((wanted >> k & 1) != 0) first[k] = values[k];
      }
    });
  }

  const StripArguments<How, Count, Height, Outputs>& all_;
  const FitWindows& windows_;
  unsigned long long& levels_met_;
  Height limit_;
  Height per_step_;
  float resolution_;

  Index x_;    // column of the thread's first result; it sums the columns a reach further right
  bool idle_;  // whether no window of the strip contains this thread's columns
  unsigned output_mask_ = 0;  // a bit for each column whose result this thread writes
  unsigned stored_mask_ =
      0;  // a bit for each summed column that is within the task's cells or halo
  int leaving_at_[per_thread];

  typename HeightMoments::Column heights_[per_thread]{};
  bool lacks_ = false;
};

}  // namespace clino::cuda
