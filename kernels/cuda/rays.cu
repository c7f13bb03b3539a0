// The products of the horizon. A thread block takes a tile that is one warp wide, and each thread
// searches for a few cells of one column. See formulas/ray_search.hpp and kernels/ray_tables.hpp.

#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/lanes.cuh"
#include "kernels/cuda/padded_heights.cuh"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

#include "kernels/formulas/ray_search.hpp"

constexpr int near_stride = warp_size + 2 * near_reach;

// A large array is searched in parts, which bounds the memory of the padded heights.
constexpr Size largest_part{4096, 4096};

template <class Height>
struct Ground {
  Heights<Height> heights;
  HeightStep step;
  MetricView metric;
  Rules rules = rules_of({});
  PaddedView<Height> padded;  // null if every sample is near
};

// Only cells on an edge or beside a void need this.
template <class Height>
__device__ __noinline__ Rise<float> own_gradient(const Ground<Height>& ground, Index x, Index y) {
  const Rise<float> steps =
      rise_among_voids(neighbourhood_at(ground.heights, x, y, ground.rules.edges), ground.rules);
  return {upright(steps.per_column, ground.step), upright(steps.per_row, ground.step)};
}

// The cells of one thread. Any that lie below the part's last row count as voids.
template <class Height, int Rows, bool IsUniform>
class CellColumn {
 public:
  using V = float;
  static constexpr int groups = Rows;

  // `near` is the first cell in shared memory, or null if the search has no near samples.
  CLINO_FORMULA CellColumn(const Ground<Height>& ground, Index x, Index y, Index bottom,
                           const Height* near)
      : ground_(ground),
        x_(x),
        y_(y),
        rows_(static_cast<int>(min(bottom - y, Index{Rows}))),
        near_(near),
        first_(ground.padded.heights + ground.padded.offset_of(x, y)) {
    CLINO_UNROLL
    for (int group = 0; group < Rows; ++group) {
      rulers_[group] = GroundRuler<float>::of(
          IsUniform ? ground.metric.uniform : ground.metric.at(x, y + min(group, rows_ - 1)));
      const Height centre = near != nullptr ? near[group * near_stride] : *at(group, 0);
      centres_[group] = group < rows_ && rulers_[group].scale < INFINITY ? centre : Height{NAN};
    }
  }

  CLINO_FORMULA float rise_near(int group, int offset) const {
    return rise(near_[offset + group * near_stride], centres_[group]);
  }
  CLINO_FORMULA float rise_to(int group, int offset) const {
    return rise(__ldg(at(group, offset)), centres_[group]);
  }
  CLINO_FORMULA float rise_to_summit(int group, int offset) const {
    return rise(__ldg(at(group, ground_.padded.plane_cells + offset)), centres_[group]);
  }
  CLINO_FORMULA float rise_to_peak(int group, int offset) const {
    return rise(__ldg(at(group, 2 * ground_.padded.plane_cells + offset)), centres_[group]);
  }
  CLINO_FORMULA float rise_to_highest(int group) const {
    return rise(static_cast<Height>(ground_.padded.highest()), centres_[group]);
  }
  CLINO_FORMULA const GroundRuler<float>& ruler(int group) const { return rulers_[group]; }
  CLINO_FORMULA Rise<float> gradient(int group) const {
    return own_gradient(ground_, x_, y_ + group);
  }
  CLINO_FORMULA float only_valid(int group, float value) const {
    return centres_[group] == centres_[group] ? value : NAN;
  }
  CLINO_FORMULA void void_where(int group, bool is_void) {
    if (is_void) centres_[group] = NAN;
  }

  template <class Kind>
  CLINO_FORMULA void write(const RayOutput<Kind>& output,
                           const std::array<float, Rows>& sums) const {
    CLINO_UNROLL
    for (int group = 0; group < Rows; ++group) {
      if (group < rows_)
        __stcs(&output.out.at(x_, y_ + group), output.value_of(only_valid(group, sums[group])));
    }
  }

 private:
  CLINO_FORMULA const Height* at(int group, int offset) const {
    return first_ + offset + group * Index{ground_.padded.stride};
  }

  const Ground<Height>& ground_;
  Index x_;
  Index y_;
  int rows_;
  const Height* near_;
  const Height* first_;  // in the padded heights
  Height centres_[Rows];
  GroundRuler<float> rulers_[Rows];
};

__global__ void measure_kernel(RaySample* samples, int count, Metric metric) {
  const unsigned k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= count) return;
  samples[k].per_length =
      GroundRuler<float>::of(metric).per_length(samples[k].columns, samples[k].rows);
}

// `near` is as much of the near reach as the rays use.
template <int Rows, bool IsUniform, class Search, class Height, class... Outputs>
__global__ void __launch_bounds__(tile_threads, sizeof(Height) == 4 ? 3 : 2)
    cell_rays_kernel(const __grid_constant__ Ground<Height> ground, Rect part, int near,
                     Search search, RayTableView table,
                     const __grid_constant__ Outputs... outputs) {
  constexpr int tile_rows = tile_warps * Rows;
  __shared__ Height tile[(tile_rows + 2 * near_reach) * near_stride];
  Height* const corner = tile + near_reach * near_stride + near_reach;
  const Index left = part.x + blockIdx.x * warp_size;
  const Index top = part.y + blockIdx.y * tile_rows;
  const int lane = static_cast<int>(threadIdx.x);
  const int warp = static_cast<int>(threadIdx.y);
  load_padded(ground.heights, ground.step,
              {left - near, top - near, warp_size + 2 * near, tile_rows + 2 * near},
              corner - near * near_stride - near, near_stride);
  __syncthreads();

  const Index y = top + warp * Rows;
  if (left + lane >= part.right() || y >= part.bottom()) return;  // the grid is rounded up
  using Cells = CellColumn<Height, Rows, IsUniform>;
  Cells cells(ground, left + lane, y, part.bottom(), corner + warp * Rows * near_stride + lane);
  CellRaySearch<Search, !IsUniform, Cells>(search, cells, table).run(outputs...);
}

constexpr int sun_rows = 4;

struct SunTile {
  Rect cells;
  int first_path;
  int path_count;
};

template <class Height, class... Outputs>
__global__ void __launch_bounds__(tile_threads, 2)
    sun_kernel(const __grid_constant__ Ground<Height> ground, const SunTile* tiles,
               const SunPath* paths, float per_diameter,
               const __grid_constant__ Outputs... outputs) {
  const SunTile tile = tiles[blockIdx.x];
  const Index x = tile.cells.x + threadIdx.x;
  const Index y = tile.cells.y + threadIdx.y * sun_rows;
  if (x >= tile.cells.right() || y >= tile.cells.bottom()) return;
  using Cells = CellColumn<Height, sun_rows, false>;
  Cells cells(ground, x, y, tile.cells.bottom(), nullptr);
  SunSearch<Cells>(cells, per_diameter).run(paths + tile.first_path, tile.path_count, outputs...);
}

template <class Height>
class WindowSearch {
 public:
  WindowSearch(const Heights<Height>& heights, const Task& task, const MetricView& metric,
               cudaStream_t stream)
      : task_(task),
        ground_{heights, task.step, metric},
        parts_{heights.cells.size(), largest_part},
        reach_(task.footprint().reach),
        padded_(parts_.at(0, 0).size(), reach_, stream),
        stream_(stream) {}

  template <Rays Which, bool Lowest, class... Outputs>
  void operator()(CellRaysOf<Which, Lowest> search, const Outputs&... outputs) {
    // To keep the build short, only Float32 heights have kernels for a uniform metric. Those have
    // registers to spare for more rows.
    if constexpr (std::is_same_v<Height, float>) {
      if (ground_.metric.rows == nullptr && ground_.metric.patches == nullptr) {
        return launch<Lowest ? 4 : 8, true>(search, outputs...);
      }
    }
    launch<2, false>(search, outputs...);
  }

  // The paths of many small blocks could take more memory than their cells, so they go in batches.
  template <class... Outputs>
  void operator()(SunRays /*search*/, const Outputs&... outputs) {
    constexpr std::size_t most_paths = 1 << 18;
    std::vector<SunTile> tiles;
    std::vector<SunPath> paths;
    const auto launch_batch = [&] {
      if (tiles.empty()) return;
      const auto device_tiles = copy_on(stream_, tiles);
      const auto device_paths = copy_on(stream_, paths);
      sun_kernel<<<tiles.size(), dim3(warp_size, tile_warps), 0, stream_>>>(
          ground_, device_tiles.get(), device_paths.get(), per_diameter_of(task_, ground_.metric),
          outputs...);
      check(cudaGetLastError(), "launching the sun's kernel");
      tiles.clear();
      paths.clear();
    };
    const auto add_block = [&](const Rect& block, const std::vector<SunRay>& rays) {
      const Tiling tiling{block.size(), {warp_size, tile_warps * sun_rows}};
      tiling.for_each_in(whole(block.size()), [&](Index column, Index row) {
        tiles.push_back({tiling.at(column, row).moved(block.x, block.y),
                         static_cast<int>(paths.size()), static_cast<int>(rays.size())});
      });
      for (const SunRay& ray : rays)
        paths.emplace_back(ray, task_.stencil.horizon.radius.value(), padded_.stride());
      if (paths.size() >= most_paths) launch_batch();
    };
    for_each_part([&](const Rect& part) {
      ground_.padded = padded_.fill(ground_.heights, task_.step, part, Relief::peaks);
      for_each_sunlit_block(task_, ground_.metric, part, add_block);
      launch_batch();
    });
  }

 private:
  template <class Use>
  void for_each_part(Use use) const {
    parts_.for_each_in(whole(parts_.raster),
                       [&](Index column, Index row) { use(parts_.at(column, row)); });
  }

  template <int Rows, bool IsUniform, class Search, class... Outputs>
  void launch(Search search, const Outputs&... outputs) {
    const RayTable listed(task_, near_stride, padded_.stride());
    const auto rays = copy_on(stream_, listed.rays);
    const auto stages = copy_on(stream_, listed.stages);
    const auto samples = copy_on(stream_, listed.samples);
    RayTableView table = listed.view();
    table.rays = rays.get();
    table.stages = stages.get();
    table.samples = samples.get();
    if (const auto count = static_cast<int>(listed.samples.size()); IsUniform && count > 0) {
      measure_kernel<<<ceil_div(count, tile_threads), tile_threads, 0, stream_>>>(
          samples.get(), count, ground_.metric.uniform);
      check(cudaGetLastError(), "measuring the rays");
    }
    const auto near = std::min<int>(std::max(reach_.columns, reach_.rows), near_reach);
    for_each_part([&](const Rect& part) {
      if (!listed.stages.empty())
        ground_.padded = padded_.fill(ground_.heights, task_.step, part,
                                      Search::finds_lowest ? Relief::heights : Relief::summits);
      const dim3 grid(ceil_div(part.width, warp_size), ceil_div(part.height, tile_warps * Rows));
      cell_rays_kernel<Rows, IsUniform><<<grid, dim3(warp_size, tile_warps), 0, stream_>>>(
          ground_, part, near, search, table, outputs...);
      check(cudaGetLastError(), "launching the kernel of rays");
    });
  }

  const Task& task_;
  Ground<Height> ground_;
  Tiling parts_;
  Reach reach_;
  PaddedHeights<Height> padded_;
  cudaStream_t stream_;
};

}  // namespace

void search_rays(const Task& task, const MetricView& metric, cudaStream_t stream) {
  std::visit(
      [&]<class Height>(const Heights<Height>& heights) {
        with_ray_search(task, RayProducts(), WindowSearch<Height>(heights, task, metric, stream));
      },
      task.heights);
}

}  // namespace clino::cuda
