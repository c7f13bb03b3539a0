// Slope and its totals in one kernel, which saves reading the results from memory again.

#include "kernels/cuda/blocks.cuh"
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/outputs.cuh"
#include "kernels/cuda/runtime.hpp"
#include "kernels/cuda/warp_totals.cuh"

namespace clino::cuda {
namespace {

using Shape = Vectorised;
constexpr int thread_cells = Shape::columns * Shape::rows;

constexpr int most_turns = run_cells / warp_size / thread_cells;

struct Totalled {
  Inputs<float> inputs;
  Output<Slope, 0> output;
  TallyRules rules;
  Word* row;
  // Vertically adjacent areas that each thread block computes, so that it flushes totals less
  // often.
  int turns;
};

// Forwards a thread's results to `output`, and keeps a copy of each full row of them in `values`.
// Single cells, which come from mend_voids(), are not kept.
struct RetainingOutput {
  const Output<Slope, 0>& output;
  float (&values)[thread_cells];
  mutable int kept = 0;

  template <int Columns, class CellAt>
  CLINO_FORMULA void store(Index x, Index y, CellAt cell) const {
    if constexpr (Columns == 1) {
      output.store<1>(x, y, cell);
    } else {
      output.store<Columns>(x, y, cell, values + kept);
      kept += Columns;
    }
  }
  CLINO_FORMULA void store_nodata(Index x, Index y) const { output.store_nodata(x, y); }
};

// More than 4 resident blocks per multiprocessor would make the kernel spill registers.
__global__ void __launch_bounds__(Shape::threads, 4)
    totalled_kernel(const __grid_constant__ Totalled all) {
  total_in_block(all.rules, all.row, [&](const Warp& warp, WarpTotals& totals) {
    const View<float>& out = all.output.out;
    const Index x = Index{blockIdx.x} * Shape::block_width + threadIdx.x * Shape::columns;
    Index y = Index{blockIdx.y} * all.turns * Shape::block_height + threadIdx.y * Shape::rows;
#pragma unroll 1
    for (int turn = 0; turn < all.turns; ++turn, y += Shape::block_height) {
      const bool inside = x < out.width && y < out.height;
      float values[thread_cells];
      BlockOutcome done = BlockOutcome::nothing;
      if (inside) {
        done = fast_block<Shape, false>(all.inputs, RetainingOutput{all.output, values}, x, y);
        if (done == BlockOutcome::nothing)
          general_block<Shape, false>(all.inputs, all.output, x, y);
      }
      warp.sync();  // other threads may have mended this thread's results
      if (done != BlockOutcome::at_once) {
#pragma unroll
        for (int r = 0; r < Shape::rows; ++r) {
          float4 four{NAN, NAN, NAN, NAN};
          if (inside && y + r < out.height)
            four = __ldcg(reinterpret_cast<float4*>(&out.at(x, y + r)));
          values[4 * r] = four.x, values[4 * r + 1] = four.y, values[4 * r + 2] = four.z,
                     values[4 * r + 3] = four.w;
        }
        for (float& value : values) value = value_of(value, all.output.nodata);
      }
      totals.add(values, nullptr, all.row);
    }
  });
}

}  // namespace

bool compute_with_totals(const Task& task, const MetricView& metric, const TallyRules& rules,
                         Word* row, cudaStream_t stream) {
  const auto* heights = std::get_if<Heights<float>>(&task.heights);
  const Output<Slope, 0> output = output_for<Slope, 0>(task);
  const Size size = output.out.size();  // 0 if slope is not wanted
  const Index blocks =
      ceil_div(size.width, Shape::block_width) * ceil_div(size.height, Shape::block_height);
  const int turns = static_cast<int>(std::clamp<Index>(blocks / 8192, 1, most_turns));
  const dim3 grid(ceil_div(size.width, Shape::block_width),
                  ceil_div(size.height, turns * Shape::block_height));
  if (heights == nullptr || task.planes.size() > 1 || !task.conditions.empty() || blocks == 0 ||
      grid.y > 65535 || output.product.variant != 0 || task.planes.front().parameters != nullptr ||
      task.stencil.over || metric.patches != nullptr || rules.by_area() ||
      !fits_vectors(heights->cells) || !fits_vectors(output.out))
    return false;
  totalled_kernel<<<grid, dim3(Shape::threads_across, Shape::threads_down),
                    shared_for_totals(rules, Shape::threads / warp_size), stream>>>(
      {{*heights, metric, rules_of(task.stencil), 2 * Shape::block_height},
       output,
       rules,
       row,
       turns});
  check(cudaGetLastError(), "launching the stencil kernel");
  return true;
}

}  // namespace clino::cuda
