#include "kernels/cuda/slope.hpp"

#include "kernels/cuda/lanes.cuh"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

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

using Vectorised = Layout<4, 4, 32, 4>;  // needs rows that start on 16-byte boundaries
using AnyAlignment = Layout<1, 8, 128, 1>;

template <class Height>
struct Arguments {
  Heights<Height> heights;
  View<float> out;
  MetricView metric;
  Rules rules;
  Index rows_ahead;  // to prefetch
};

template <bool InPatches>
CLINO_FORMULA BasicMetric<float> metric_at(const MetricView& metric, Index x, Index y) {
  if constexpr (InPatches) {
    const Patch& patch = metric.patch_at(x, y);
    if (patch.listed >= 0) {
      const float* cell =
          metric.listed + patch.listed + metric.patch_y(y) * patch_size + metric.patch_x(x);
      return {cell[0], cell[patch_cells], cell[2 * patch_cells], cell[3 * patch_cells]};
    }
    const PatchRow<float> line = patch_row<float>(patch, metric.patch_y(y));
    return advance(line.start, line.step, static_cast<float>(metric.patch_x(x)));
  } else {
    const Metric row = metric.rows != nullptr ? metric.rows[y] : metric.uniform;
    return row;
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
CLINO_FORMULA Window<Height> window(const Line<Height, Columns>* lines, int k) {
  return {lines[0].cells[k], lines[0].cells[k + 1], lines[0].cells[k + 2],
          lines[1].cells[k], lines[1].cells[k + 1], lines[1].cells[k + 2],
          lines[2].cells[k], lines[2].cells[k + 1], lines[2].cells[k + 2]};
}

// Streaming stores: nothing reads the results again, so they should not push heights out of cache.
template <int Columns, class Value>
CLINO_FORMULA void store(float* first, Value value) {
  if constexpr (Columns == 4) {
    __stcs(reinterpret_cast<float4*>(first), float4{value(0), value(1), value(2), value(3)});
  } else {
    __stcs(first, value(0));
  }
}

// Starts a later block's heights on their way into L2. Lanes that share a 32-byte sector take a
// row each.
template <class Shape, class Height>
CLINO_FORMULA void prefetch(const Height* first, Index stride) {
  constexpr int sharing = 8 / Shape::columns;
#pragma unroll
  for (int r = 0; r < Shape::rows; r += sharing) {
    asm volatile("prefetch.global.L2 [%0];" ::"l"(first + (r + threadIdx.x % sharing) * stride));
  }
}

// The whole warp takes one path: were it to split, it would run both in turn.
CLINO_FORMULA bool whole_warp(bool condition) {
  return __all_sync(__activemask(), condition);
}

// The usual case, with no branch between its cells: a full block clear of edges, voids and listed
// patches. Stores nothing and returns false for any other.
template <class Shape, bool InPatches, class Height>
CLINO_FORMULA bool ordinary_block(const Arguments<Height>& arguments, const Rules& rules, Index x,
                                  Index y) {
  const auto& [cells, halo, nodata] = arguments.heights;
  const MetricView& metric = arguments.metric;
  bool ordinary = x + halo.left > 0 && x + Shape::columns < cells.width + halo.right &&
                  y + halo.top > 0 && y + Shape::rows < cells.height + halo.bottom;
  if (!whole_warp(ordinary)) return false;

  Line<Height, Shape::columns> lines[Shape::rows + 2];
  const Height* first = &cells.at(x, y - 1);
#pragma unroll
  for (auto& line : lines) {
    line.load(first, -1, Shape::columns);
    first += cells.stride;
  }
  if (const Index ahead = y + arguments.rows_ahead; ahead + Shape::rows <= cells.height) {
    prefetch<Shape>(&cells.at(x, ahead), cells.stride);
  }
  Patch patch;
  if constexpr (InPatches) {
    patch = metric.patch_at(x, y);
    ordinary = patch.listed < 0 && metric.patch_x(x) + Shape::columns <= patch_size &&
               metric.patch_y(y) + Shape::rows <= patch_size;
  }
#pragma unroll
  for (const auto& line : lines) {
    for (const Height cell : line.cells) ordinary &= is_valid(cell, nodata);
  }
  if (!whole_warp(ordinary)) return false;

  float* out = &arguments.out.at(x, y);
#pragma unroll
  for (int r = 0; r < Shape::rows; ++r, out += arguments.out.stride) {
    PatchRow<float> row;
    if constexpr (InPatches) {
      row = patch_row<float>(patch, metric.patch_y(y) + r);
    } else {
      row.start = metric_at<false>(metric, x, y + r);
    }
    store<Shape::columns>(out, [&](int k) {
      const auto steps = static_cast<float>(metric.patch_x(x)) + static_cast<float>(k);
      const BasicMetric<float> here = InPatches ? advance(row.start, row.step, steps) : row.start;
      return slope(gradient(rise_without_voids(window(lines + r, k), rules), here), rules);
    });
  }
  return true;
}

// Any block, a row at a time. Each index is reflected into the raster before it is used.
template <class Shape, bool InPatches, class Height>
CLINO_FORMULA void any_block(const Arguments<Height>& arguments, const Rules& rules, Index x,
                             Index y) {
  const Heights<Height>& heights = arguments.heights;
  const View<const Height>& cells = heights.cells;
  const Halo& halo = heights.halo;
  const Index end = y + Shape::rows < cells.height ? y + Shape::rows : cells.height;
  const auto value = [&](const Window<Height>& w, Index column, Index row) {
    const BasicMetric<float> here = metric_at<InPatches>(arguments.metric, column, row);
    return slope(gradient(rise_among_voids(w, rules), here), rules);
  };

  const Index left = neighbours(x, cells.width, halo.left, halo.right).before - x;
  const Index right =
      neighbours(x + Shape::columns - 1, cells.width, halo.left, halo.right).after - x;
  const auto load = [&](Index row) {
    Line<Height, Shape::columns> line;
    line.load(&cells.at(x, row), left, right);
    for (Height& cell : line.cells) cell = void_as_nan(cell, heights.nodata);
    return line;
  };
  const auto around = [&](Index row) {
    return neighbours(row, cells.height, halo.top, halo.bottom);
  };

  const bool on_edge = right - left != Shape::columns + 1 || around(y).before != y - 1 ||
                       around(end - 1).after != end;
  if (on_edge && rules.edges != Edges::reflect) {
#pragma unroll 1
    for (Index row = y; row < end; ++row) {
#pragma unroll 1
      for (Index column = x; column < x + Shape::columns; ++column) {
        arguments.out.at(column, row) =
            value(window_at(heights, column, row, rules.edges), column, row);
      }
    }
    return;
  }

  Line<Height, Shape::columns> lines[3] = {load(around(y).before), load(y)};
#pragma unroll 1
  for (Index row = y; row < end; ++row) {
    lines[2] = load(around(row).after);
    store<Shape::columns>(&arguments.out.at(x, row),
                          [&](int k) { return value(window(lines, k), x + k, row); });
    lines[0] = lines[1];
    lines[1] = lines[2];
  }
}

// As many as leave a thread the registers that it needs: loads in flight are what hide the latency.
template <class Height, bool InPatches>
constexpr int resident_blocks = sizeof(Height) == 8 ? 4 : (InPatches ? 6 : 8);

template <class Height, class Shape, bool InPatches, bool Percent>
__global__ void __launch_bounds__(Shape::threads, resident_blocks<Height, InPatches>)
    slope_kernel(const __grid_constant__ Arguments<Height> arguments) {
  // The grid's y is limited to 65535, so z continues it.
  const unsigned block_row = blockIdx.z * gridDim.y + blockIdx.y;
  const Index x = Index{blockIdx.x} * Shape::block_width + threadIdx.x * Shape::columns;
  const Index y = Index{block_row} * Shape::block_height + threadIdx.y * Shape::rows;
  if (x >= arguments.out.width || y >= arguments.out.height) return;  // the grid is rounded up

  Rules rules = arguments.rules;
  rules.percent = Percent;
  if (!ordinary_block<Shape, InPatches>(arguments, rules, x, y)) {
    any_block<Shape, InPatches>(arguments, rules, x, y);
  }
}

template <class Shape, class Height>
void launch(const Arguments<Height>& arguments, cudaStream_t stream) {
  constexpr Index max_grid_y = 65535;
  const Index across = ceil_div(arguments.out.width, Shape::block_width);
  const Index down = ceil_div(arguments.out.height, Shape::block_height);
  const Index layers = ceil_div(down, max_grid_y);
  const dim3 grid(across, ceil_div(down, layers), layers);
  const dim3 threads(Shape::threads_across, Shape::threads_down);

  const bool percent = arguments.rules.percent;
  const auto kernel = arguments.metric.patches != nullptr
                          ? (percent ? slope_kernel<Height, Shape, true, true>
                                     : slope_kernel<Height, Shape, true, false>)
                          : (percent ? slope_kernel<Height, Shape, false, true>
                                     : slope_kernel<Height, Shape, false, false>);
  kernel<<<grid, threads, 0, stream>>>(arguments);
  check(cudaGetLastError(), "launching the slope kernel");
}

template <class T>
bool fits_vectors(const View<T>& view) {
  return view.width % Vectorised::columns == 0 && view.stride * Index{sizeof(T)} % 16 == 0 &&
         reinterpret_cast<std::uintptr_t>(view.data) % 16 == 0;
}

template <class Height>
void run(const Arguments<Height>& arguments, cudaStream_t stream) {
  const View<float>& out = arguments.out;
  if (fits_vectors(arguments.heights.cells) && fits_vectors(out)) {
    launch<Vectorised>(arguments, stream);
  } else {
    launch<AnyAlignment>(arguments, stream);
  }
}

}  // namespace

void slope(const Task& task, const MetricView& metric, cudaStream_t stream) {
  if (task.out.size().cells() == 0) return;
  // About as far as the blocks in flight reach.
  const Index rows_ahead = ceil_div(Index{1} << 20, task.out.width);
  std::visit(
      [&]<class Height>(const Heights<Height>& heights) {
        run(Arguments<Height>{heights, task.out, metric, rules_of(task), rows_ahead}, stream);
      },
      task.heights);
}

}  // namespace clino::cuda
