#include "jobs/arrays/direct.hpp"

#include "core/parallel.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "jobs/arrays/array_source.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/options/where.hpp"
#include "kernels/backends.hpp"

namespace clino {
namespace {

// What the tasks of all the layers have in common.
struct LayerTasks {
  LayerTasks(const OpenTerrain& open, const Rect& cells)
      : terrain(open),
        products(open.request().planes()),
        conditions(conditions_on(products, open.options().questions)),
        metric(metric_over(cells, *open.dem().metric_source, true_north_for(products, open.dem()),
                           open.sun())) {
    if (open.dem().clip) blanks = outside_clip(open.dem(), cells);
    for (Rect& blank : blanks) blank = blank.moved(-cells.x, -cells.y);
  }

  [[nodiscard]] Task task(const AnyHeights& heights, std::span<const Plane> planes) const {
    return {heights, terrain.options().stencil, planes, terrain.dem().step, blanks, conditions};
  }

  const OpenTerrain& terrain;
  std::vector<const Product*> products;
  std::vector<Condition> conditions;
  MetricField metric;
  std::vector<Rect> blanks;
};

// A layer's heights where they lie, or else converted into `room`.
AnyHeights heights_of(ArraySource& source, Size size, const Halo& halo, std::vector<double>& room) {
  const Rect all = grown(whole(size), halo);
  std::optional<AnyHeights> heights = source.in_place(all);
  const auto convert = [&]<class Height>(Height* first) {
    const View<Height> cells = dense_view(first, all.size());
    source.read(all, cells);
    heights =
        Heights<Height>{cells.part({halo.left, halo.top, size.width, size.height}).read_only()};
  };
  if (!heights) {
    room.resize(all.cells());
    source.layout().is_double ? convert(room.data())
                              : convert(reinterpret_cast<float*>(room.data()));
  }
  std::visit([&](auto& own) { own.halo = halo; }, *heights);
  return *heights;
}

}  // namespace

bool can_compute_directly(const OpenTerrain& terrain, const HeightView& heights, bool is_part) {
  const Options& options = terrain.options();
  return heights.width * heights.height <= Index{1} << (heights.layers > 1 ? 22 : 18) &&
         options.execution.device != Device::cuda && !options.check &&
         !terrain.request().has_totals() && (is_part || terrain.dem().wrap_columns == 0);
}

int compute_directly(const OpenTerrain& terrain, const HeightView& heights,
                     std::span<const ResultView> out, const Placement& at, Warnings& warnings,
                     const Progress& progress) {
  const Size size{heights.width, heights.height};
  const LayerTasks tasks(terrain, whole(size).moved(at.x, at.y));
  const HeightRules rules = height_rules_of(terrain.dem(), terrain.options());
  // A group of layers has enough cells to be worth handing to a thread.
  const Index group = ceil_div(Index{1} << 18, size.cells());
  const Worker compute_group = [&](Index number, const Progress& /*keep_going*/) {
    const std::unique_ptr<Executor> executor = make_cpu_backend()->open_executor({});
    std::vector<Plane> planes(out.size());
    std::vector<double> room;
    for (Index layer = number * group; layer < std::min((number + 1) * group, heights.layers);
         ++layer)
      try {
        for (std::size_t k = 0; k < out.size(); ++k)
          planes[k] = {tasks.products[k], layer_of(out[k], size, layer)};
        ArraySource source(layer_of(heights, layer), {size, 0, at.halo}, Access::by_cpu, rules,
                           warnings);
        executor->start(tasks.task(heights_of(source, size, at.halo, room), planes), tasks.metric);
      } catch (InputError& error) {
        if (heights.layers > 1) error.reword(fmt::format("In layer {}: {}", layer, error.what()));
        throw;
      }
  };
  const Index groups = ceil_div(heights.layers, group);
  if (groups == 1) {
    compute_group(0, {});
    return 1;
  }
  const int threads =
      static_cast<int>(std::min<Index>(threads_of(terrain.options().execution), groups));
  for_each_item(groups, threads, [&] { return Worker(compute_group); }, progress);
  return threads;
}

AnyHeights heights_on_device(const HeightView& heights, const Dem& dem, bool is_part) {
  const std::optional<AnyHeights> cells = as_kernel_heights(heights);
  if (!cells)
    throw UsageError(
        "Heights on a GPU must be float or double, with a column stride of 1 and no mask.");
  if (!is_part && dem.wrap_columns > 0) {
    throw UsageError("A grid that wraps round the world needs its heights on the host.");
  }
  return *cells;
}

void queue_on_device(const OpenTerrain& terrain, const HeightView& heights,
                     std::span<const ResultView> out, const std::optional<Placement>& placement,
                     CUstream_st* stream) {
  const Dem& dem = terrain.dem();
  const Size size = checked_size(heights, dem, placement.has_value());
  require_separate(out, size, &heights);
  AnyHeights cells = heights_on_device(heights, dem, placement.has_value());
  if (size.cells() == 0 || heights.layers == 0) return;
  const Placement at = placement.value_or(Placement());
  std::visit([&](auto& all) { all.halo = at.halo; }, cells);
  treat_fills_as_voids(cells, height_rules_of(dem, terrain.options()));

  const LayerTasks tasks(terrain, whole(size).moved(at.x, at.y));
  std::vector<Plane> planes;
  BatchLayers layers{heights.layers, layer_stride_of(heights)};
  for (const Product* product : tasks.products) {
    // A plane that only a condition needs has no memory yet, and serves each layer in turn.
    const std::size_t k = planes.size();
    planes.push_back(
        {product, k < out.size() ? layer_of(out[k], size, 0) : dense_view<float>(nullptr, size)});
    layers.plane_strides.push_back(k < out.size() ? layer_stride_of(out[k], size) : 0);
  }
  TallyRules classes;
  set_breaks(classes, terrain.request().main().breaks);
  compute_on_device(tasks.task(cells, planes), tasks.metric, layers, classes, stream);
}

}  // namespace clino
