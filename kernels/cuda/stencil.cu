#include <utility>

#include "kernels/cuda/blocks.cuh"
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/outputs.cuh"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

template <class Outputs>
constexpr bool is_alone = true;
template <class... Kinds>
constexpr bool is_alone<OutputTuple<Kinds...>> = false;

// Thread blocks per multiprocessor: as many as still leave each thread the registers that it needs.
// More resident blocks keep more loads in flight, which hides memory latency.
template <class Height, bool InPatches, class Outputs>
constexpr int resident_blocks =
    sizeof(Height) == 8 ? 4 : (is_alone<Outputs> ? 8 : 6) - (InPatches ? 2 : 0);

template <class Shape, bool InPatches, class Height, class Outputs>
__global__ void __launch_bounds__(Shape::threads, resident_blocks<Height, InPatches, Outputs>)
    stencil_kernel(const __grid_constant__ Inputs<Height> inputs,
                   const __grid_constant__ Outputs outputs) {
  // The grid's y is limited to 65535, so z continues it.
  const unsigned block_row = blockIdx.z * gridDim.y + blockIdx.y;
  const Index x = Index{blockIdx.x} * Shape::block_width + threadIdx.x * Shape::columns;
  const Index y = Index{block_row} * Shape::block_height + threadIdx.y * Shape::rows;
  const View<const Height>& cells = inputs.heights.cells;
  if (x >= cells.width || y >= cells.height) return;  // the grid is rounded up

  if constexpr (is_alone<Outputs> || std::is_same_v<Shape, Vectorised>) {
    if (fast_block<Shape, InPatches>(inputs, outputs, x, y) != BlockOutcome::nothing) return;
  }
  general_block<Shape, InPatches>(inputs, outputs, x, y);
}

template <class Shape, bool UsesMetric = true, class Height, class Outputs>
void launch(const Inputs<Height>& inputs, const Outputs& outputs, cudaStream_t stream) {
  constexpr Index max_grid_y = 65535;
  const Index across = ceil_div(inputs.heights.cells.width, Shape::block_width);
  const Index down = ceil_div(inputs.heights.cells.height, Shape::block_height);
  const Index layers = ceil_div(down, max_grid_y);
  const dim3 grid(across, ceil_div(down, layers), layers);
  const dim3 threads(Shape::threads_across, Shape::threads_down);
  const auto kernel = inputs.metric.patches != nullptr
                          ? stencil_kernel<Shape, UsesMetric, Height, Outputs>
                          : stencil_kernel<Shape, false, Height, Outputs>;
  kernel<<<grid, threads, 0, stream>>>(inputs, outputs);
  check(cudaGetLastError(), "launching the stencil kernel");
}

// Launches the specialised kernel for a task whose only product is `Kind`, and returns whether such
// a kernel applies. Slope is specialised for all heights. To keep the build short, the other
// products are specialised only for aligned Float32.
template <class Kind, int Variant = 0, class Height>
bool launch_alone(const Inputs<Height>& inputs, const Task& task, bool aligned,
                  cudaStream_t stream) {
  constexpr bool any_heights = std::is_same_v<Kind, Slope>;
  if constexpr (Variant == Kind::variants || !(any_heights || std::is_same_v<Height, float>)) {
    return false;
  } else {
    if (task.planes.size() > 1 || task.planes[0].product->name != Kind::about.name) return false;
    const auto [product, out, nodata] = output_for<Kind>(task);
    if (product.variant != Variant) {
      return launch_alone<Kind, Variant + 1>(inputs, task, aligned, stream);
    }
    const Output<Kind, Variant> output{product, out, nodata};
    if (aligned) {
      launch<Vectorised, Kind::about.needs != Needs::heights>(inputs, output, stream);
    } else if constexpr (any_heights) {
      launch<AnyAlignment>(inputs, output, stream);
    }
    return aligned || any_heights;
  }
}

// Launches the specialised kernel for two or three of slope, aspect and hillshade, each in its
// first variant. Returns false, and does nothing, if the task asks for anything else.
bool launch_usual_mix(const Inputs<float>& inputs, const Task& task, cudaStream_t stream) {
  const OutputTuple<Output<Slope, 0>, Output<Aspect, 0>, Output<Hillshade, 0>> outputs{
      output_for<Slope, 0>(task), output_for<Aspect, 0>(task), output_for<Hillshade, 0>(task)};
  const auto serves = [](const auto& output) {
    return output.out.data != nullptr && output.product.variant == 0 ? 1U : 0U;
  };
  if (serves(outputs.first) + serves(outputs.rest.first) + serves(outputs.rest.rest.first) <
      task.planes.size())
    return false;
  launch<Vectorised>(inputs, outputs, stream);
  return true;
}

template <class Height, class... Kinds>
void run(const Inputs<Height>& inputs, const Task& task, ProductList<Kinds...> /*all*/,
         cudaStream_t stream) {
  bool aligned = fits_vectors(inputs.heights.cells);
  for (const Plane& plane : task.planes) aligned = aligned && fits_vectors(plane.out);
  if ((launch_alone<Kinds>(inputs, task, aligned, stream) || ...)) return;

  const OutputTuple<Output<Kinds>...> outputs{output_for<Kinds>(task)...};
  if constexpr (std::is_same_v<Height, float>) {
    if (aligned && launch_usual_mix(inputs, task, stream)) return;
    if (aligned) return launch<Vectorised>(inputs, outputs, stream);
  }
  launch<AnyAlignment>(inputs, outputs, stream);
}

void compute_products(const Task& task, const MetricView& metric, cudaStream_t stream) {
  if (task.footprint().family == Family::rays) return search_rays(task, metric, stream);
  if (task.footprint().family == Family::fitted_window) {
    for (const Fit fit : fits_of(task))
      fit == Fit::range ? fit_ranges(task, stream) : fit_least_squares(task, fit, metric, stream);
    return;
  }
  std::visit(
      [&]<class Height>(const Heights<Height>& heights) {
        // Prefetch about as far ahead as the rows that the resident thread blocks cover.
        const Index rows_ahead = ceil_div(Index{1} << 20, heights.cells.width);
        run(Inputs<Height>{heights, metric, rules_of(task.stencil), rows_ahead}, task, Products(),
            stream);
      },
      task.heights);
}

}  // namespace

void compute(const Task& task, const MetricView& metric, cudaStream_t stream) {
  if (task.planes.front().out.size().cells() == 0) return;
  for_each_kernel_call(task, metric, [&](const Task& part, const MetricView& own) {
    compute_products(part, own, stream);
  });
  fill_elevation(task, stream);
  apply_conditions(task, stream);
}

}  // namespace clino::cuda
