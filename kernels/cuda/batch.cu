// Many small arrays in one launch. Much of each is edge, so every cell takes the general path.

#include "kernels/cuda/blocks.cuh"
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/outputs.cuh"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

constexpr int batch_threads = 256;

// Each layer has `blocks_per_layer` thread blocks, and each thread has one cell.
template <class Height, class Outputs>
__global__ void __launch_bounds__(batch_threads)
    batch_kernel(const __grid_constant__ Inputs<Height> inputs,
                 const __grid_constant__ Outputs outputs, Index layer_stride,
                 unsigned blocks_per_layer) {
  Heights<Height> heights = inputs.heights;
  const auto width = static_cast<unsigned>(heights.cells.width);
  const unsigned layer = blockIdx.x / blocks_per_layer;
  const unsigned cell = blockIdx.x % blocks_per_layer * batch_threads + threadIdx.x;
  const Index x = cell % width;
  const Index y = cell / width;
  if (y >= heights.cells.height) return;  // the grid is rounded up
  heights.cells.data += layer * layer_stride;
  outputs.template store<1>(x, layer * heights.cells.height + y, [&](int /*column*/) {
    const BasicMetric<float> metric = inputs.metric.at(x, y);
    return cell_among_voids(neighbourhood_at(heights, x, y, inputs.rules.edges), metric,
                            inputs.rules);
  });
}

template <class Height, class... Kinds>
void launch_batch(const Heights<Height>& heights, const Task& task, const MetricView& metric,
                  const BatchLayers& layers, ProductList<Kinds...> /*all*/, cudaStream_t stream) {
  const OutputTuple<Output<Kinds>...> outputs{output_for<Kinds>(task)...};
  const auto blocks_per_layer =
      static_cast<unsigned>(ceil_div(heights.cells.size().cells(), batch_threads));
  batch_kernel<<<blocks_per_layer * layers.count, batch_threads, 0, stream>>>(
      Inputs<Height>{heights, metric, rules_of(task.stencil), 0}, outputs, layers.height_stride,
      blocks_per_layer);
  check(cudaGetLastError(), "launching the batch kernel");
}

}  // namespace

bool compute_batch(const Task& task, const MetricView& metric, const BatchLayers& layers,
                   cudaStream_t stream) {
  // A larger layer fills the GPU by itself, and the usual kernel is faster for it.
  constexpr Index most_cells = Index{1} << 20;
  const Size size = task.planes.front().out.size();
  bool fits = layers.count > 1 && size.cells() <= most_cells && task.conditions.empty() &&
              ceil_div(size.cells(), batch_threads) * layers.count <= INT32_MAX;
  for (std::size_t k = 0; k < task.planes.size(); ++k) {
    const Plane& plane = task.planes[k];
    fits = fits && plane.product->footprint(task.stencil).family == Family::three_by_three &&
           layers.plane_strides[k] == plane.out.stride * size.height;
  }
  if (!fits) return false;
  for_each_kernel_call(task, metric, [&](const Task& part, const MetricView& own) {
    std::visit(
        [&](const auto& heights) { launch_batch(heights, part, own, layers, Products(), stream); },
        part.heights);
  });
  return true;
}

}  // namespace clino::cuda
