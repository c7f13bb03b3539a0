#pragma once

// Padded heights and their summits on the GPU. See kernels/ray_tables.hpp.

#include "kernels/cuda/lanes.cuh"
#include "kernels/cuda/runtime.hpp"
#include "kernels/ray_tables.hpp"

namespace clino::cuda {

// The kernels of rays have thread blocks of one warp across, and this many down.
inline constexpr int tile_warps = 8;
inline constexpr int tile_threads = tile_warps * warp_size;

// The threads of a block copy the padded heights of `area` to shared memory. Most areas lie within
// the raster and have no fills, and so need few tests.
template <class Height>
CLINO_FORMULA void load_padded(const Heights<Height>& heights, const HeightStep& step, Rect area,
                               Height* to, int stride) {
  const Rect stored = grown(Rect{0, 0, heights.cells.width, heights.cells.height}, heights.halo);
  const Height sign = upright(Height{1}, step);
  const auto width = static_cast<int>(area.width);
  const auto height = static_cast<int>(area.height);
  const bool is_inside = area.x >= stored.x && area.right() <= stored.right() &&
                         area.y >= stored.y && area.bottom() <= stored.bottom();
  for (int column = static_cast<int>(threadIdx.x); column < width; column += warp_size) {
    const Index x = area.x + column;
    bool is_done = is_inside;
    if (is_inside) {
      const Height* const from = &heights.cells.at(x, area.y);
#pragma unroll 4
      for (int row = static_cast<int>(threadIdx.y); row < height; row += tile_warps) {
        const Height cell = __ldg(from + row * heights.cells.stride);
        is_done &= !(fabs(cell) >= heights.least_fill);
        to[row * stride + column] = sign * void_as_nan(cell, heights.nodata);
      }
    }
#pragma unroll 1
    for (int row = static_cast<int>(threadIdx.y); row < height && !is_done; row += tile_warps) {
      const Index y = area.y + row;
      const bool is_stored =
          x >= stored.x && x < stored.right() && y >= stored.y && y < stored.bottom();
      to[row * stride + column] =
          is_stored ? sign * heights.or_nan(heights.cells.at(x, y)) : not_a_number<Height>;
    }
  }
}

// Converts the bits of a float to an integer with the same order, for atomicMax(), and back again.
CLINO_FORMULA int in_order(int bits) {
  return bits < 0 ? bits ^ INT32_MAX : bits;
}

template <class Height>
struct PaddedView {
  Height* heights = nullptr;
  Height* summits = nullptr;  // these two are null if they are not needed
  Height* peaks = nullptr;
  int* highest_in_order = nullptr;
  Index left = 0;  // of the first padded cell, in the window
  Index top = 0;
  int stride = 0;
  int rows = 0;
  int plane_cells = 0;  // from each plane to the next

  CLINO_FORMULA int offset_of(Index x, Index y) const {
    return static_cast<int>((y - top) * stride + x - left);
  }
  CLINO_FORMULA float highest() const { return __int_as_float(in_order(__ldg(highest_in_order))); }
};

inline constexpr int pad_side = warp_size;  // of the square that a thread block pads

template <class Height>
__global__ void __launch_bounds__(tile_threads)
    pad_kernel(const __grid_constant__ Heights<Height> heights, HeightStep step,
               PaddedView<Height> padded) {
  constexpr int apron = stage_steps;
  __shared__ Height around[pad_side + apron][pad_side + apron];
  __shared__ Height along_rows[pad_side + apron][pad_side];
  const int left = static_cast<int>(blockIdx.x) * pad_side;
  const int top = static_cast<int>(blockIdx.y) * pad_side;
  const int lane = static_cast<int>(threadIdx.x);
  const int warp = static_cast<int>(threadIdx.y);
  load_padded(heights, step,
              {padded.left + left - summit_reach, padded.top + top - summit_reach, pad_side + apron,
               pad_side + apron},
              &around[0][0], pad_side + apron);
  __syncwarp();  // each row is loaded by the warp that goes on to use it
  for (int row = warp; row < pad_side + apron; row += tile_warps) {
    Height summit = -INFINITY;
    for (int k = 0; k <= apron; ++k) summit = fmax(summit, around[row][lane + k]);
    along_rows[row][lane] = summit;
  }
  __syncthreads();

  for (int row = warp; row < pad_side && top + row < padded.rows; row += tile_warps) {
    const int offset = (top + row) * padded.stride + left + lane;
    padded.heights[offset] = around[row + summit_reach][lane + summit_reach];
    if (padded.summits == nullptr) continue;
    Height summit = -INFINITY;
    for (int k = 0; k <= apron; ++k) summit = fmax(summit, along_rows[row + k][lane]);
    padded.summits[offset] = summit;
  }
}

// The summit on an edge stands for any beyond it.
template <class Height>
__global__ void __launch_bounds__(tile_threads) peaks_kernel(PaddedView<Height> padded) {
  const auto x = static_cast<int>(blockIdx.x * pad_side + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * tile_warps + threadIdx.y);
  if (y >= padded.rows) return;
  const auto last_column = static_cast<int>(gridDim.x * pad_side - 1);
  constexpr int margin = peak_stages * stage_steps;
  Height peak = -INFINITY;
  for (int down = -margin; down <= margin; down += stage_steps) {
    const Height* row = padded.summits + min(max(y + down, 0), padded.rows - 1) * padded.stride;
    for (int across = -margin; across <= margin; across += stage_steps)
      peak = fmax(peak, row[min(max(x + across, 0), last_column)]);
  }
  padded.peaks[y * padded.stride + x] = peak;
  // Reading first spares nearly all of the atomics.
  const int key = in_order(__float_as_int(__double2float_ru(peak)));
  if (x % stage_steps == 0 && y % stage_steps == 0 && key > __ldcg(padded.highest_in_order))
    atomicMax(padded.highest_in_order, key);
}

// Owns the padded heights of one part of a window at a time. Nothing is allocated until fill().
template <class Height>
class PaddedHeights {
 public:
  // The rows that a thread may read below the last row of a part.
  static constexpr Index overrun = 8;

  PaddedHeights(Size largest_part, Reach reach, cudaStream_t stream)
      : reach_(reach),
        size_{round_up(largest_part.width + 2 * reach.columns, pad_side),
              largest_part.height + 2 * reach.rows + overrun},
        stream_(stream) {}

  [[nodiscard]] Index stride() const { return size_.width; }

  // Queues the padding of `part`, which replaces that of any earlier part.
  PaddedView<Height> fill(const Heights<Height>& heights, const HeightStep& step, const Rect& part,
                          Relief relief) {
    if (!cells_) {
      cells_ = allocate_on<Height>(stream_, size_.cells() * (1 + static_cast<int>(relief)));
      if (relief == Relief::peaks) highest_ = allocate_on<int>(stream_, 1);
    }
    const auto plane = [&](Relief which) {
      return relief >= which ? cells_.get() + static_cast<int>(which) * size_.cells() : nullptr;
    };
    const PaddedView<Height> view{
        plane(Relief::heights),         plane(Relief::summits),
        plane(Relief::peaks),           highest_.get(),
        part.x - reach_.columns,        part.y - reach_.rows,
        static_cast<int>(size_.width),  static_cast<int>(part.height + 2 * reach_.rows + overrun),
        static_cast<int>(size_.cells())};
    const Index across = ceil_div(part.width + 2 * reach_.columns, pad_side);
    const dim3 threads(pad_side, tile_warps);
    pad_kernel<<<dim3(across, ceil_div(view.rows, pad_side)), threads, 0, stream_>>>(heights, step,
                                                                                     view);
    check(cudaGetLastError(), "padding heights");
    if (relief < Relief::peaks) return view;
    constexpr int byte_of_a_very_low_height = 0x81;
    check(cudaMemsetAsync(highest_.get(), byte_of_a_very_low_height, sizeof(int), stream_),
          "finding peaks");
    peaks_kernel<<<dim3(across, ceil_div(view.rows, tile_warps)), threads, 0, stream_>>>(view);
    check(cudaGetLastError(), "finding peaks");
    return view;
  }

 private:
  Reach reach_;
  Size size_;
  cudaStream_t stream_;
  StreamMemory<Height> cells_;
  StreamMemory<int> highest_;
};

}  // namespace clino::cuda
