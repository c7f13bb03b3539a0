// Kernels that treat each cell independently of its neighbours.

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

// Fills the rectangles with nodata. Most rectangles are one row high, but some are a whole window.
__global__ void blank_kernel(View<float> cells, float nodata, const Rect* blanks) {
  const Rect area = blanks[blockIdx.x];
  for (Index y = area.y + blockIdx.y; y < area.bottom(); y += gridDim.y) {
    for (Index x = area.x + threadIdx.x; x < area.right(); x += blockDim.x) cells.at(x, y) = nodata;
  }
}

struct Conditioned {
  struct Cells {
    View<float> out;
    float nodata;
  };
  static constexpr int most_planes = 16;

  Cells tested[most_conditions];
  Condition conditions[most_conditions];
  Cells planes[most_planes];
  int condition_count;
  int plane_count;

  __device__ void operator()(Index x, Index y) const {
    bool passes = true;
    for (int k = 0; k < condition_count; ++k)
      passes &= conditions[k].holds(tested[k].out.at(x, y), tested[k].nodata);
    for (int k = 0; k < plane_count && !passes; ++k) planes[k].out.at(x, y) = planes[k].nodata;
  }
};

template <class Height>
struct Elevations {
  Heights<Height> heights;
  HeightStep step;
  View<float> out;
  float nodata;

  __device__ void operator()(Index x, Index y) const {
    out.at(x, y) =
        elevation_of(heights.or_nan(heights.cells.at(x, y)), heights.nodata, step, nodata);
  }
};

struct ClassNumbers {
  View<float> cells;
  TallyRules rules;

  __device__ void operator()(Index x, Index y) const {
    cells.at(x, y) = class_number(cells.at(x, y), rules);
  }
};

template <class Step>
__global__ void cell_kernel(const __grid_constant__ Step step, Size size) {
  const Index x = Index{blockIdx.x} * blockDim.x + threadIdx.x;
  for (Index y = blockIdx.y; x < size.width && y < size.height; y += gridDim.y) step(x, y);
}

template <class Step>
void for_each_cell(const Step& step, Size size, cudaStream_t stream) {
  constexpr int threads = 256;
  if (size.cells() == 0) return;
  cell_kernel<<<dim3(ceil_div(size.width, threads), std::min<Index>(size.height, 2048)), threads, 0,
                stream>>>(step, size);
  check(cudaGetLastError(), "launching a kernel");
}

}  // namespace

void fill_elevation(const Task& task, cudaStream_t stream) {
  for (const Plane& plane : task.planes) {
    if (!plane.product->is_elevation()) continue;
    std::visit(
        [&]<class Height>(const Heights<Height>& heights) {
          for_each_cell(Elevations<Height>{heights, task.step, plane.out, plane.nodata},
                        plane.out.size(), stream);
        },
        task.heights);
  }
}

void apply_conditions(const Task& task, cudaStream_t stream) {
  if (task.conditions.empty()) return;
  Conditioned all{};
  for (const Condition& one : task.conditions) {
    all.tested[all.condition_count] = {task.planes[one.plane].out, task.planes[one.plane].nodata};
    all.conditions[all.condition_count++] = one;
  }
  // Nodata fails every condition, so a later launch finds the same cells as the first.
  for (const Plane& plane : task.planes) {
    if (plane.is_conditional) all.planes[all.plane_count++] = {plane.out, plane.nodata};
    if (all.plane_count < Conditioned::most_planes && &plane != &task.planes.back()) continue;
    for_each_cell(all, plane.out.size(), stream);
    all.plane_count = 0;
  }
}

void number_classes(View<float> cells, const TallyRules& rules, cudaStream_t stream) {
  for_each_cell(ClassNumbers{cells, rules}, cells.size(), stream);
}

void blank(const Plane& plane, const Rect* blanks, Index count, cudaStream_t stream) {
  if (count == 0) return;
  blank_kernel<<<dim3(count, 16), 256, 0, stream>>>(plane.out, plane.nodata, blanks);
  check(cudaGetLastError(), "launching the blanking kernel");
}

}  // namespace clino::cuda
