// The products of the horizon. Each search takes a stretch of one row, several vectors long.

#include <bit>

#include "core/vector_targets.hpp"
#include "kernels/cpu/kernels.hpp"
#include "kernels/cpu/padded_heights.hpp"
#include "kernels/formulas/prelude.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/rays.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;
namespace {

// clang-format off: each needs those above it
#include "kernels/cpu/lanes.hpp"
#include "kernels/formulas/all.hpp"
#include "kernels/formulas/ray_search.hpp"
#include "kernels/cpu/stretch.hpp"
// clang-format on

// Searches the rays of one window.
template <class Height>
class WindowSearch {
  using Cells = Stretch<Height>;
  using V = typename Cells::V;

 public:
  WindowSearch(const Heights<Height>& heights, const Task& task, const MetricView& metric)
      : heights_(heights),
        task_(task),
        metric_(metric),
        window_(whole(heights.cells.size())),
        padded_(window_.size(), task.footprint().reach) {}

  template <Rays Which, bool Lowest, class... Outputs>
  HWY_NOINLINE void operator()(CellRaysOf<Which, Lowest> search, const Outputs&... outputs) {
    using Search = decltype(search);
    RayTable table(task_, padded_.stride(), padded_.stride());
    pad(Lowest || table.stages.empty() ? Relief::heights : Relief::summits);
    for (Index y = 0; y < window_.height; ++y) {
      if (metric_.patches == nullptr && (y == 0 || metric_.rows != nullptr))
        measure(table.samples, metric_.of_row(y));
      for_each_stretch({0, y, window_.width, 1}, [&](Cells& cells) HWY_ATTR {
        if (metric_.patches != nullptr)
          return CellRaySearch<Search, true, Cells>(search, cells, table.view()).run(outputs...);
        CellRaySearch<Search, false, Cells>(search, cells, table.view()).run(outputs...);
      });
    }
  }

  template <class... Outputs>
  HWY_NOINLINE void operator()(SunRays /*search*/, const Outputs&... outputs) {
    pad(Relief::peaks);
    const float per_diameter = per_diameter_of(task_, metric_);
    std::vector<SunPath> paths;
    for_each_sunlit_block(
        task_, metric_, window_, [&](const Rect& block, const std::vector<SunRay>& rays) HWY_ATTR {
          paths.clear();
          for (const SunRay& ray : rays)
            paths.emplace_back(ray, task_.stencil.horizon.radius.value(), padded_.stride());
          for_each_stretch(block, [&](Cells& cells) HWY_ATTR {
            SunSearch<Cells>(cells, per_diameter)
                .run(paths.data(), static_cast<int>(paths.size()), outputs...);
          });
        });
  }

 private:
  HWY_NOINLINE void pad(Relief relief) { padded_.fill(heights_, task_.step, relief); }

  template <class Search>
  HWY_INLINE void for_each_stretch(const Rect& area, Search search) const {
    for (Index y = area.y; y < area.bottom(); ++y) {
      for (Index x = area.x; x < area.right(); x += Cells::length) {
        Cells cells(task_, metric_, padded_, {x, y, std::min(Cells::length, area.right() - x), 1});
        cells.is_all_void() ? cells.write_voids() : search(cells);
      }
    }
  }

  // Where the metric is the same along a row, each sample's distance is worked out once.
  static void measure(std::vector<RaySample>& samples, const Metric& metric) {
    const auto ruler = GroundRuler<V>::of(splat_metric<V>(metric));
    const hn::DFromV<V> tag;
    std::array<std::array<float, Cells::lanes>, 3> lanes{};
    auto& [columns, rows, per_lengths] = lanes;
    for (std::size_t first = 0; first < samples.size(); first += Cells::lanes) {
      const std::size_t count = std::min<std::size_t>(Cells::lanes, samples.size() - first);
      for (std::size_t k = 0; k < count; ++k) {
        columns[k] = samples[first + k].columns;
        rows[k] = samples[first + k].rows;
      }
      hn::StoreU(ruler.per_length(hn::LoadU(tag, columns.data()), hn::LoadU(tag, rows.data())), tag,
                 per_lengths.data());
      for (std::size_t k = 0; k < count; ++k) samples[first + k].per_length = per_lengths[k];
    }
  }

  const Heights<Height>& heights_;
  const Task& task_;
  const MetricView& metric_;
  Rect window_;
  PaddedHeights<Height> padded_;
};

template <class Height>
void search_heights(const Heights<Height>& heights, const Task& task, const MetricView& metric) {
  if (heights.cells.size().cells() > 0)
    with_ray_search(task, RayProducts(), WindowSearch<Height>(heights, task, metric));
}

}  // namespace

void run_rays(const Task& task, const MetricView& metric) {
  if (const auto* floats = std::get_if<Heights<float>>(&task.heights))
    return search_heights(*floats, task, metric);
  search_heights(std::get<Heights<double>>(task.heights), task, metric);
}

}  // namespace clino::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clino::cpu {

HWY_EXPORT(run_rays);

void compute_rays(const Task& task, const MetricView& metric) {
  HWY_DYNAMIC_DISPATCH(run_rays)(task, metric);
}

}  // namespace clino::cpu
#endif
