#pragma once

// Computes one thread's block of cells, and passes them to an `Outputs` object. Outputs must have
// store<Columns>(x, y, cell), where cell(k) returns the Cell of column x + k, and store_nodata(x,
// y).

#include "kernels/cuda/outputs.cuh"

namespace clino::cuda {

// A thread computes a block of cells, so that each height is loaded about twice, not nine times.
template <int Columns, int Rows, int ThreadsAcross, int ThreadsDown>
struct Layout {
  static constexpr int columns = Columns;
  static constexpr int rows = Rows;
  static constexpr int threads_across = ThreadsAcross;
  static constexpr int threads_down = ThreadsDown;
  static constexpr int threads = ThreadsAcross * ThreadsDown;
  static constexpr int block_width = ThreadsAcross * Columns;
  static constexpr int block_height = ThreadsDown * Rows;
};

using Vectorised = Layout<4, 4, 16, 8>;  // needs rows that start on 16-byte boundaries
using AnyAlignment = Layout<1, 8, 128, 1>;

template <class T>
bool fits_vectors(const View<T>& view) {
  return view.width % Vectorised::columns == 0 && rows_are_aligned(view);
}

template <class Height>
struct Inputs {
  Heights<Height> heights;
  MetricView metric;
  Rules rules;
  Index rows_ahead;  // how many rows ahead to prefetch
};

template <bool InPatches>
CLINO_FORMULA BasicMetric<float> metric_at(const MetricView& metric, Index x, Index y) {
  if constexpr (InPatches) {
    return metric.in_patch(x, y);
  } else {
    return metric.of_row(y);
  }
}

// `Columns` cells of a row with one more on either side.
template <class Height, int Columns>
struct Line {
  Height cells[Columns + 2];

  CLINO_FORMULA void load(const Height* first, Index left, Index right) {
    struct alignas(Columns == 1 ? sizeof(Height) : 16) Pack {
      Height cells[Columns];
    };
    const Pack pack = *reinterpret_cast<const Pack*>(first);
    cells[0] = first[left];
    for (int k = 0; k < Columns; ++k) cells[k + 1] = pack.cells[k];
    cells[Columns + 1] = first[right];
  }
};

template <class Height, int Columns>
CLINO_FORMULA Neighbourhood<Height> window(const Line<Height, Columns>* lines, int k) {
  return {lines[0].cells[k], lines[0].cells[k + 1], lines[0].cells[k + 2],
          lines[1].cells[k], lines[1].cells[k + 1], lines[1].cells[k + 2],
          lines[2].cells[k], lines[2].cells[k + 1], lines[2].cells[k + 2]};
}

// Prefetches a later block's heights into L2. Lanes that share a 32-byte sector each fetch a
// different row.
template <class Shape, class Height>
CLINO_FORMULA void prefetch(const Height* first, Index stride) {
  constexpr int sharing = 8 / Shape::columns;
#pragma unroll
  for (int r = 0; r < Shape::rows; r += sharing) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(first + (r + threadIdx.x % sharing) * stride));
  }
}

// Returns whether the condition holds in every active lane. Branching on the result keeps the warp
// together; a divergent warp would run both paths in turn.
CLINO_FORMULA bool whole_warp(bool condition) {
  return __all_sync(__activemask(), condition);
}

// Bit masks with one bit for each cell of a block, in row-major order.
struct Voids {
  std::uint16_t own = 0;     // cells that are voids
  std::uint16_t beside = 0;  // valid cells with a void neighbour
};

// Finds the voids in and around a block. The heights are deliberately reloaded: if they were passed
// in, the compiler would run this function for every block in order to save a branch.
template <class Shape, class Height>
CLINO_FORMULA Voids voids_in(const Heights<Height>& heights, Index x, Index y) {
  constexpr unsigned row_bits = (1U << Shape::columns) - 1;
  unsigned own = 0;
  unsigned near = 0;
#pragma unroll
  for (int r = 0; r < Shape::rows + 2; ++r) {
    Line<Height, Shape::columns> cells;
    cells.load(&heights.cells.at(x, y + r - 1), -1, Shape::columns);
    unsigned line = 0;
#pragma unroll
    for (int k = 0; k < Shape::columns + 2; ++k)
      line |= is_valid(cells.cells[k], heights.nodata) ? 0 : 1U << k;
    const unsigned spread = (line | line >> 1 | line >> 2) & row_bits;
#pragma unroll
    for (int row = max(r - 2, 0); row <= min(r, Shape::rows - 1); ++row)
      near |= spread << (row * Shape::columns);
    if (r >= 1 && r <= Shape::rows) own |= (line >> 1 & row_bits) << ((r - 1) * Shape::columns);
  }
  return {static_cast<std::uint16_t>(own), static_cast<std::uint16_t>(near & ~own)};
}

// Corrects the results that the fast path stored in and beside voids. All 32 lanes must be active.
// The cells beside voids are few, slow, and concentrated in a few threads' blocks, so they are
// listed in shared memory and redistributed evenly over the warp.
template <class Shape, class Height, class Outputs>
CLINO_FORMULA void mend_voids(const Inputs<Height>& inputs, const Outputs& outputs, Index x,
                              Index y) {
  constexpr int block_cells = Shape::columns * Shape::rows;
  __shared__ std::uint16_t lists[Shape::threads * block_cells];
  const int thread = threadIdx.y * Shape::threads_across + threadIdx.x;
  const int lane = thread % warp_size;
  std::uint16_t* list = lists + (thread - lane) * block_cells;

  const Voids voids = voids_in<Shape>(inputs.heights, x, y);
  for (unsigned left = voids.own; left != 0; left &= left - 1) {
    const unsigned k = __ffs(left) - 1;
    outputs.store_nodata(x + k % Shape::columns, y + k / Shape::columns);
  }
  int end = __popc(voids.beside);
#pragma unroll
  for (int step = 1; step < warp_size; step *= 2) {
    const int earlier = __shfl_up_sync(~0U, end, step);
    if (lane >= step) end += earlier;
  }
  const int count = __shfl_sync(~0U, end, warp_size - 1);
  for (unsigned left = voids.beside; left != 0; left &= left - 1)
    list[--end] = thread * block_cells + __ffs(left) - 1;
  __syncwarp();

  const View<const Height>& cells = inputs.heights.cells;
#pragma unroll 1
  for (int next = lane; next < count; next += warp_size) {
    const unsigned owner = list[next] / block_cells;
    const unsigned k = list[next] % block_cells;
    const Index column =
        x + static_cast<int>((owner % Shape::threads_across - threadIdx.x) * Shape::columns +
                             k % Shape::columns);
    const Index row =
        y + static_cast<int>((owner / Shape::threads_across - threadIdx.y) * Shape::rows +
                             k / Shape::columns);
    Line<Height, 1> lines[3];
#pragma unroll
    for (int r = 0; r < 3; ++r) {
      lines[r].load(&cells.at(column, row + r - 1), -1, 1);
      for (Height& height : lines[r].cells) height = void_as_nan(height, inputs.heights.nodata);
    }
    outputs.template store<1>(column, row, [&](int) {
      return cell_among_voids(window(lines, 0), inputs.metric.of_row(row), inputs.rules);
    });
  }
}

template <class Height, int Columns, int Rows>
CLINO_FORMULA bool may_have_fills(const Heights<Height>& heights,
                                  const Line<Height, Columns> (&lines)[Rows]) {
  if (heights.least_fill == INFINITY) return false;
  Height largest = 0;
#pragma unroll
  for (const auto& line : lines) {
    for (const Height cell : line.cells)
      largest = cell != heights.nodata ? fmax(largest, fabs(cell)) : largest;
  }
  return largest >= heights.least_fill;
}

// What fast_block() did: stored nothing, stored final results, or stored and then mended them.
enum class BlockOutcome { nothing, at_once, and_mended };

// The fast path, with no branches between cells. It handles a full block that is clear of edges and
// of listed patches. For any other block, it stores nothing and returns BlockOutcome::nothing.
template <class Shape, bool InPatches, class Height, class Outputs>
CLINO_FORMULA BlockOutcome fast_block(const Inputs<Height>& inputs, const Outputs& outputs, Index x,
                                      Index y) {
  const auto& [cells, halo, nodata, least_fill] = inputs.heights;
  const MetricView& metric = inputs.metric;
  bool ordinary = x + halo.left > 0 &&
                  x + Shape::columns < cells.width + (halo.right > 0 ? 1 : 0) && y + halo.top > 0 &&
                  y + Shape::rows < cells.height + (halo.bottom > 0 ? 1 : 0);
  if (!whole_warp(ordinary)) return BlockOutcome::nothing;

  Line<Height, Shape::columns> lines[Shape::rows + 2];
  const Height* first = &cells.at(x, y - 1);
#pragma unroll
  for (auto& line : lines) {
    line.load(first, -1, Shape::columns);
    first += cells.stride;
  }
  if (const Index ahead = y + inputs.rows_ahead; ahead + Shape::rows <= cells.height) {
    prefetch<Shape>(&cells.at(x, ahead), cells.stride);
  }
  Patch patch;
  if constexpr (InPatches) {
    patch = metric.patch_at(x, y);
    ordinary = patch.listed < 0 && metric.patch_x(x) + Shape::columns <= patch_size &&
               metric.patch_y(y) + Shape::rows <= patch_size;
  }
  // Testing a sum is quicker than testing each cell for a void. The sums of squares clear nearly
  // all real ground; the sum of magnitudes is the second test. If that sum is too large although no
  // cell is a void, no harm is done: mending finds nothing to change.
  const Height least_square = fmin(least_fill * least_fill, Height{1e38F});
  bool small = true;
#pragma unroll
  for (const auto& line : lines) {
    Height squares = 0;
    for (const Height cell : line.cells) squares = fma(cell, cell, squares);
    small &= squares < least_square;
  }
  if (!whole_warp(small)) {
    if (!whole_warp(!may_have_fills(inputs.heights, lines))) return BlockOutcome::nothing;
    Height sizes = 0;
#pragma unroll
    for (const auto& line : lines) {
      for (const Height cell : line.cells) sizes += fabs(cell);
    }
    ordinary &= sizes <= height_limit;
  }
  if (fabs(nodata) <= height_limit) {
    bool any = false;
#pragma unroll
    for (const auto& line : lines) {
      for (const Height cell : line.cells) any |= cell == nodata;
    }
    ordinary &= !any;
  }
  // Only vectorised kernels without patches mend voids. In the others, the registers that mending
  // needs cost more than it gains.
  constexpr bool mends = Shape::columns > 1 && !InPatches;
  const bool clear = whole_warp(ordinary);
  if (!clear && (!mends || __activemask() != ~0U)) return BlockOutcome::nothing;
#pragma unroll
  for (int r = 0; r < Shape::rows; ++r) {
    PatchRow<float> row;
    if constexpr (InPatches) {
      row = patch_row<float>(patch, metric.patch_y(y) + r);
    } else {
      row.start = metric.of_row(y + r);
    }
    outputs.template store<Shape::columns>(x, y + r, [&](int k) {
      const auto steps = static_cast<float>(metric.patch_x(x)) + static_cast<float>(k);
      return cell_without_voids(window(lines + r, k),
                                InPatches ? advance(row.start, row.step, steps) : row.start,
                                inputs.rules);
    });
  }
  if constexpr (mends) {
    if (!clear) mend_voids<Shape>(inputs, outputs, x, y);
  }
  return clear ? BlockOutcome::at_once : BlockOutcome::and_mended;
}

// The general path, which handles any block one row at a time. Each index is reflected into the
// raster before it is used.
template <class Shape, bool InPatches, class Height, class Outputs>
CLINO_FORMULA void general_block(const Inputs<Height>& inputs, const Outputs& outputs, Index x,
                                 Index y) {
  const Heights<Height>& heights = inputs.heights;
  const View<const Height>& cells = heights.cells;
  const Halo& halo = heights.halo;
  const Index end = y + Shape::rows < cells.height ? y + Shape::rows : cells.height;
  const Index left = neighbours(x, cells.width, halo.left, halo.right).before - x;
  const Index right =
      neighbours(x + Shape::columns - 1, cells.width, halo.left, halo.right).after - x;
  const auto load = [&](Index row) {
    Line<Height, Shape::columns> line[1];
    line[0].load(&cells.at(x, row), left, right);
    if (may_have_fills(heights, line)) {
      for (Height& height : line[0].cells) height = heights.or_nan(height);
    }
    for (Height& height : line[0].cells) height = void_as_nan(height, heights.nodata);
    return line[0];
  };
  const auto around = [&](Index row) {
    return neighbours(row, cells.height, halo.top, halo.bottom);
  };
  const bool on_edge = right - left != Shape::columns + 1 || around(y).before != y - 1 ||
                       around(end - 1).after != end;

  Line<Height, Shape::columns> lines[3] = {load(around(y).before), load(y)};
#pragma unroll 1
  for (Index row = y; row < end; ++row) {
    lines[2] = load(around(row).after);
    outputs.template store<Shape::columns>(x, row, [&](int k) {
      Neighbourhood<Height> w = window(lines, k);
      if (on_edge) w = by_edge_rule(w, heights, x + k, row, inputs.rules.edges);
      return cell_among_voids(w, metric_at<InPatches>(inputs.metric, x + k, row), inputs.rules);
    });
    lines[0] = lines[1];
    lines[1] = lines[2];
  }
}

}  // namespace clino::cuda
