// The products of the horizon. Each search takes a stretch of one row, several vectors long.

#include <bit>
#include <numeric>
#include <optional>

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
#include "kernels/cpu/stretch.hpp"
// clang-format on

// Sums the terms of a fan or a compass into each plane.
template <class Height>
class CellRaySearch {
  using Cells = Stretch<Height>;
  using V = typename Cells::V;
  using Found = std::array<Sighting<V>, Cells::groups>;

 public:
  CellRaySearch(const Task& task, const MetricView& metric, const PaddedHeights<Height>& padded)
      : task_(task),
        metric_(metric),
        padded_(padded),
        rays_(cell_rays(task.planes.front().product->rays, task.stencil.horizon)) {
    for (const CellRay& ray : rays_) {
      for (const auto [column, row] : ray.samples) {
        offsets_.push_back(row * padded.stride() + column);
        columns_.push_back(static_cast<float>(column));
        rows_.push_back(static_cast<float>(row));
      }
    }
    for (auto* list : {&columns_, &rows_, &per_lengths_})
      list->resize(offsets_.size() + Cells::lanes, 1);
  }

  void run() {
    const Openness openness(task_.stencil);
    if (const Plane* plane = plane_of<Landforms>(task_))
      return search<true, true>(Sum<Landforms>{plane, Landforms(task_.stencil)});
    const Sum<SkyView> sky{plane_of<SkyView>(task_), SkyView(task_.stencil)};
    const Sum<Openness> open{plane_of<Openness>(task_), openness};
    if (open.plane == nullptr || openness.needs_highest) return search<true, false>(sky, open);
    search<true, true>(sky, open);
  }

 private:
  template <class Kind>
  struct Sum {
    const Plane* plane;  // null if the product is not wanted
    Kind product;
    std::array<V, Cells::groups> sums{};
  };

  template <bool Highest, bool Lowest, class... Kinds>
  HWY_NOINLINE void search(Sum<Kinds>... all) {
    const Size size = task_.planes.front().out.size();
    for (Index y = 0; y < size.height; ++y) {
      if (metric_.patches == nullptr && (y == 0 || metric_.rows != nullptr))
        measure_samples(metric_.of_row(y));
      for (Index x = 0; x < size.width; x += Cells::length) {
        Cells cells(task_, metric_, padded_, {x, y, std::min(Cells::length, size.width - x), 1});
        if (cells.is_all_void()) {
          (cells.write_voids(all.plane), ...);
          continue;
        }
        (all.sums.fill(splat<V>(0.0F)), ...);
        std::size_t first = 0;
        for (const CellRay& ray : rays_) {
          Found found;
          along<Highest, Lowest>(cells, first, static_cast<int>(ray.samples.size()), found);
          first += ray.samples.size();
          if constexpr (((Kinds::about.rays == Rays::fan) && ...))
            take_own_gradient(cells, ray, found);
          (add_terms(found, all), ...);
        }
        (cells.write(all.plane, all.product, all.sums), ...);
      }
    }
  }

  // Where the metric is the same along a row, each sample's distance is worked out once.
  void measure_samples(const Metric& metric) {
    const auto ruler = GroundRuler<V>::of(splat_metric<V>(metric));
    const hn::DFromV<V> tag;
    for (std::size_t k = 0; k < offsets_.size(); k += Cells::lanes)
      hn::StoreU(ruler.per_length(hn::LoadU(tag, &columns_[k]), hn::LoadU(tag, &rows_[k])), tag,
                 &per_lengths_[k]);
  }

  template <bool Highest, bool Lowest>
  HWY_INLINE void along(const Cells& cells, std::size_t first, int count, Found& found) const {
    const Index* const offsets = offsets_.data() + first;
    const float* const per_lengths = per_lengths_.data() + first;
    const auto rise_at = [&](std::size_t group, int sample)
                             HWY_ATTR { return cells.rise_to(group, offsets[sample]); };
    if (metric_.patches == nullptr) {
      const auto listed = [&](std::size_t, int sample)
                              HWY_ATTR { return splat<V>(per_lengths[sample]); };
      return search_ray<Highest, Lowest>(count, rise_at, listed, found);
    }
    const auto measured = [&](std::size_t group, int sample) HWY_ATTR {
      return cells.ruler(group).per_length(splat<V>(columns_[first + sample]),
                                           splat<V>(rows_[first + sample]));
    };
    search_ray<Highest, Lowest>(count, rise_at, measured, found);
  }

  static HWY_INLINE void take_own_gradient(Cells& cells, const CellRay& ray, Found& found) {
    for (std::size_t group = 0; group < Cells::groups; ++group) {
      auto& [highest, lowest] = found[group];
      const auto is_empty = greater(splat<V>(-0x1p127F), cells.only_valid(group, highest.tangent));
      if (HWY_LIKELY(!any(is_empty))) continue;
      const auto columns = static_cast<float>(ray.columns);
      const auto rows = static_cast<float>(ray.rows);
      const V tangent = cells.own_rise(group, columns, rows) *
                        cells.ruler(group).per_length(splat<V>(columns), splat<V>(rows));
      cells.void_where(group, is_nan(choose(is_empty, tangent, splat<V>(0.0F))));
      highest.tangent = choose(is_empty, tangent, highest.tangent);
      lowest.tangent = choose(is_empty, tangent, lowest.tangent);
    }
  }

  template <class Kind>
  static HWY_INLINE void add_terms(const Found& found, Sum<Kind>& sum) {
    if (sum.plane == nullptr) return;
    for (std::size_t group = 0; group < Cells::groups; ++group)
      sum.sums[group] = sum.sums[group] + sum.product.term(found[group]);
  }

  const Task& task_;
  const MetricView& metric_;
  const PaddedHeights<Height>& padded_;
  std::vector<CellRay> rays_;
  // These have an element for each sample of each ray in turn.
  std::vector<Index> offsets_;
  std::vector<float> columns_;
  std::vector<float> rows_;
  std::vector<float> per_lengths_;
};

// Sums the weights of the sun's rays that reach each cell.
template <class Height>
class SunSearch {
  using Cells = Stretch<Height>;
  using V = typename Cells::V;
  using Vectors = std::array<V, Cells::groups>;

 public:
  SunSearch(const Task& task, const MetricView& metric, const PaddedHeights<Height>& padded)
      : task_(task),
        metric_(metric),
        padded_(padded),
        per_diameter_(
            static_cast<float>(std::abs(task.step.in_metres) / (2 * metric.sun->planet_radius()))) {
  }

  void run() const {
    const Plane& plane = task_.planes.front();
    const Rect window = whole(plane.out.size()).moved(metric_.left, metric_.top);
    metric_.sun->for_each_block(window, plane.product->rays,
                                [&](const Rect& block, const std::vector<SunRay>& rays) HWY_ATTR {
                                  search(block.moved(-metric_.left, -metric_.top), rays);
                                });
  }

 private:
  // The steps of a ray that are skipped together if no ground near them is high enough.
  static constexpr int stage = 32;

  void search(const Rect& block, const std::vector<SunRay>& rays) const {
    std::vector<int> steps(rays.size());
    std::ranges::transform(rays, steps.begin(), [&](const SunRay& ray) {
      return ray.steps(task_.stencil.horizon.radius.value());
    });
    for (Index y = block.y; y < block.bottom(); ++y) {
      for (Index x = block.x; x < block.right(); x += Cells::length) {
        Cells cells(task_, metric_, padded_, {x, y, std::min(Cells::length, block.right() - x), 1});
        Vectors sums;
        sums.fill(splat<V>(0.0F));
        for (std::size_t k = 0; k < rays.size() && !cells.is_all_void(); ++k)
          add_ray(cells, rays[k], steps[k], sums);
        cells.write(plane_of<Shadow>(task_), Shadow(task_.stencil), sums);
        cells.write(plane_of<SunHours>(task_), SunHours(task_.stencil), sums);
      }
    }
  }

  // Returns the least of the valid cells' values.
  static HWY_INLINE float least_of(const Cells& cells, const Vectors& values) {
    V least = splat<V>(INFINITY);
    for (std::size_t group = 0; group < Cells::groups; ++group) {
      const V valid = cells.only_valid(group, values[group]);
      least = choose(greater(least, valid), valid, least);
    }
    return hn::GetLane(hn::MinOfLanes(hn::DFromV<V>(), least));
  }

  void add_ray(Cells& cells, const SunRay& ray, int steps, Vectors& sums) const {
    const auto columns = static_cast<float>(ray.columns);
    const auto rows = static_cast<float>(ray.rows);
    std::array<Sunbeam<V>, Cells::groups> beams;
    Vectors excess;  // the most by which the ground has been above the beam
    for (std::size_t group = 0; group < Cells::groups; ++group) {
      beams[group] =
          Sunbeam<V>::of(cells.ruler(group).per_length(splat<V>(columns), splat<V>(rows)),
                         ray.tangent, per_diameter_);
      excess[group] = beams[group].climb;
    }
    const double least_climb = 0.999 * least_of(cells, excess);  // the margin is for rounding
    excess.fill(splat<V>(-INFINITY));

    // Steps are skipped only where they could change no cell, and not until each cell has a sample.
    for (int first = 1, end = 0; first <= steps; first = end) {
      end = std::min(first + (first == 1 ? 2 : stage), steps + 1);
      const float least_excess = least_of(cells, excess);
      if (least_excess > 0) break;
      if (least_excess > -INFINITY) {
        const double lowest_beam = cells.lowest() + first * least_climb;
        if (padded_.highest() <= lowest_beam) break;
        if (padded_.highest_near(cells_under(cells.area(), ray, first, end - 1)) <= lowest_beam)
          continue;
      }
      follow(cells, ray, beams, first, end, excess);
    }

    const V zero = splat<V>(0.0F);
    for (std::size_t group = 0; group < Cells::groups; ++group) {
      const auto is_empty = greater(splat<V>(-0x1p127F), cells.only_valid(group, excess[group]));
      if (HWY_UNLIKELY(any(is_empty))) {
        excess[group] = choose(is_empty, cells.own_rise(group, columns, rows) - beams[group].climb,
                               excess[group]);
        cells.void_where(group, is_nan(excess[group]));
      }
      sums[group] = mul_add(choose(greater(excess[group], zero), zero, splat<V>(1.0F)),
                            splat<V>(ray.weight), sums[group]);
    }
  }

  static HWY_INLINE Rect cells_under(const Rect& stretch, const SunRay& ray, int first, int last) {
    const auto [left, right] = std::minmax({first * ray.columns, last * ray.columns});
    const auto [top, bottom] = std::minmax({first * ray.rows, last * ray.rows});
    const Rect bounds{stretch.x + static_cast<Index>(left), stretch.y + static_cast<Index>(top),
                      stretch.width + static_cast<Index>(right) - static_cast<Index>(left),
                      1 + static_cast<Index>(bottom) - static_cast<Index>(top)};
    return grown(bounds, Reach{1, 1});
  }

  HWY_INLINE void follow(const Cells& cells, const SunRay& ray,
                         const std::array<Sunbeam<V>, Cells::groups>& beams, int first, int end,
                         Vectors& excess) const {
    const bool is_along_row = std::abs(ray.columns) == 1;
    const Index forward = is_along_row ? static_cast<Index>(ray.columns)
                                       : static_cast<Index>(ray.rows) * padded_.stride();
    const Index sideways = is_along_row ? padded_.stride() : 1;
    const double drift = is_along_row ? ray.rows : ray.columns;
    for (int step = first; step < end; ++step) {
      const double aside = std::floor(step * drift);
      const double share = step * drift - aside;
      const Index one = step * forward + static_cast<Index>(aside) * sideways;
      const Index other = share > 0 ? one + sideways : one;
      for (std::size_t group = 0; group < Cells::groups; ++group) {
        const V here = beams[group].excess(cells.rise_to(group, one), cells.rise_to(group, other),
                                           splat<V>(static_cast<float>(share)),
                                           splat<V>(static_cast<float>(step)));
        excess[group] = choose(greater(here, excess[group]), here, excess[group]);
      }
    }
  }

  const Task& task_;
  const MetricView& metric_;
  const PaddedHeights<Height>& padded_;
  float per_diameter_;
};

template <class Height>
void search_heights(const Heights<Height>& heights, const Task& task, const MetricView& metric) {
  if (heights.cells.size().cells() == 0) return;
  PaddedHeights<Height> padded(heights, task.footprint().reach, task.step);
  if (!task.planes.front().product->follows_sun())
    return CellRaySearch<Height>(task, metric, padded).run();
  padded.find_summits();
  SunSearch<Height>(task, metric, padded).run();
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
