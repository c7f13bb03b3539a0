#include <utility>

#include "kernels/cuda/blocks.cuh"
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

// A product with the place for its results. A `Variant` that is known folds the others away.
template <class Kind, int Variant = -1>
struct Output {
  Kind product;
  View<float> out;
  float nodata;

  // Streaming stores: results should not push heights out of cache.
  template <int Columns, class CellAt>
  CLINO_FORMULA void store(Index x, Index y, CellAt cell) const {
    Kind known = product;
    if constexpr (Variant >= 0) known.variant = Variant;
    const auto value = [&](int k) { return result_of(known, cell(k), nodata); };
    if constexpr (Columns == 4) {
      __stcs(reinterpret_cast<float4*>(&out.at(x, y)),
             float4{value(0), value(1), value(2), value(3)});
    } else {
      __stcs(&out.at(x, y), value(0));
    }
  }

  CLINO_FORMULA void store_nodata(Index x, Index y) const { __stcs(&out.at(x, y), nodata); }
};

// Several Outputs at once. Those that are not wanted have no place. They are members, not base
// classes, which nvcc lays out differently for the host and the device.
template <class... Outputs>
struct Several {
  template <class Visit>
  CLINO_FORMULA void for_each(Visit /*visit*/) const {}
};

template <class First, class... Rest>
struct Several<First, Rest...> {
  First first;
  Several<Rest...> rest;

  template <class Visit>
  CLINO_FORMULA void for_each(Visit visit) const {
    if (first.out.data != nullptr) visit(first);
    rest.for_each(visit);
  }

  template <int Columns, class CellAt>
  CLINO_FORMULA void store(Index x, Index y, CellAt cell) const {
    Cell<float> cells[Columns];
#pragma unroll
    for (int k = 0; k < Columns; ++k) cells[k] = cell(k);
    for_each([&](const auto& output) {
      output.template store<Columns>(x, y, [&](int k) { return cells[k]; });
    });
  }

  CLINO_FORMULA void store_nodata(Index x, Index y) const {
    for_each([&](const auto& output) { output.store_nodata(x, y); });
  }
};

template <class Outputs>
constexpr bool is_alone = true;
template <class... Kinds>
constexpr bool is_alone<Several<Kinds...>> = false;

// As many as leave a thread the registers that it needs: loads in flight are what hide the latency.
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
    if (ordinary_block<Shape, InPatches>(inputs, outputs, x, y)) return;
  }
  any_block<Shape, InPatches>(inputs, outputs, x, y);
}

template <class Shape, bool OnGround = true, class Height, class Outputs>
void launch(const Inputs<Height>& inputs, const Outputs& outputs, cudaStream_t stream) {
  constexpr Index max_grid_y = 65535;
  const Index across = ceil_div(inputs.heights.cells.width, Shape::block_width);
  const Index down = ceil_div(inputs.heights.cells.height, Shape::block_height);
  const Index layers = ceil_div(down, max_grid_y);
  const dim3 grid(across, ceil_div(down, layers), layers);
  const dim3 threads(Shape::threads_across, Shape::threads_down);
  const auto kernel = inputs.metric.patches != nullptr
                          ? stencil_kernel<Shape, OnGround, Height, Outputs>
                          : stencil_kernel<Shape, false, Height, Outputs>;
  kernel<<<grid, threads, 0, stream>>>(inputs, outputs);
  check(cudaGetLastError(), "launching the stencil kernel");
}

template <class T>
bool fits_vectors(const View<T>& view) {
  return view.width % Vectorised::columns == 0 && view.stride * Index{sizeof(T)} % 16 == 0 &&
         reinterpret_cast<std::uintptr_t>(view.data) % 16 == 0;
}

template <class Kind, int Variant = -1>
Output<Kind, Variant> output_for(const Task& task) {
  Output<Kind, Variant> output{Kind(task.stencil, task.step), {}, 0};
  for (const Plane& plane : task.planes) {
    if (plane.product->name == Kind::about.name) output = {output.product, plane.out, plane.nodata};
  }
  return output;
}

// A product that is wanted alone has kernels of its own: slope for any heights, and the others,
// to keep the build short, for aligned Float32. Returns whether there was one.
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

// So has the usual mix, of two or three of these. Returns whether the task is that.
bool launch_usual_mix(const Inputs<float>& inputs, const Task& task, cudaStream_t stream) {
  const Several<Output<Slope, 0>, Output<Aspect, 0>, Output<Hillshade, 0>> outputs{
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

  const Several<Output<Kinds>...> outputs{output_for<Kinds>(task)...};
  if constexpr (std::is_same_v<Height, float>) {
    if (aligned && launch_usual_mix(inputs, task, stream)) return;
    if (aligned) return launch<Vectorised>(inputs, outputs, stream);
  }
  launch<AnyAlignment>(inputs, outputs, stream);
}

}  // namespace

void compute(const Task& task, const MetricView& metric, cudaStream_t stream) {
  std::visit(
      [&]<class Height>(const Heights<Height>& heights) {
        if (heights.cells.size().cells() == 0) return;
        // About as far as the blocks in flight reach.
        const Index rows_ahead = ceil_div(Index{1} << 20, heights.cells.width);
        run(Inputs<Height>{heights, metric, rules_of(task.stencil), rows_ahead}, task, Products(),
            stream);
      },
      task.heights);
}

}  // namespace clino::cuda
