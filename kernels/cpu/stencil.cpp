#include <array>

#include "core/vector_targets.hpp"
#include "kernels/cpu/kernels.hpp"
#include "kernels/formulas/prelude.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cpu/stencil.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// clang-format off: each needs those above it
#include "kernels/cpu/lanes.hpp"
#include "kernels/formulas/all.hpp"
#include "kernels/cpu/runs.hpp"
// clang-format on

// Walks the 3x3 neighbourhoods of a task, and hands each vector of Cells to a Run (see runs.hpp).
template <class Height, class Run>
class Kernel {
  using HeightTag = hn::ScalableTag<Height>;
  using Tag = hn::Rebind<float, HeightTag>;
  using HeightVector = hn::Vec<HeightTag>;
  using V = hn::Vec<Tag>;
  static constexpr Index lanes = hn::MaxLanes(HeightTag());

 public:
  HWY_INLINE Kernel(const Heights<Height>& heights, const Task& task, View<float> out,
                    const MetricView& metric, Run& run)
      : heights_(heights), out_(out), metric_(metric), rules_(rules_of(task.stencil)), run_(run) {}

  void run() {
    const Halo& halo = heights_.halo;
    const auto [width, height] = out_.size();
    // The cells whose eight neighbours all exist. It may be empty.
    const Rect inner =
        grown(whole(out_.size()), Halo{halo.left > 0 ? 0 : -1, halo.right > 0 ? 0 : -1,
                                       halo.top > 0 ? 0 : -1, halo.bottom > 0 ? 0 : -1});
    for (Index x = 0; x < width && !inner.empty(); x += run_length)
      columns(x, std::min(x + run_length, width), inner);

    const auto is_outer = [](Index at, Index begin, Index end) { return at < begin || at >= end; };
    for (const Index y : {Index{0}, height - 1}) {
      if (is_outer(y, inner.y, inner.bottom())) edge(inner.x, y, inner.width, false);
    }
    for (const Index x : {Index{0}, width - 1}) {
      if (!is_outer(x, inner.x, inner.right())) continue;
      edge(x, inner.y, inner.height, true);
      for (const Index y : {Index{0}, height - 1}) {
        if (is_outer(y, inner.y, inner.bottom())) corner(x, y);
      }
    }
  }

 private:
  void columns(Index begin, Index end, const Rect& inner) {
    const View<const Height>& cells = heights_.cells;
    run_begin_ = begin;
    const Index first = std::max(begin, inner.x);
    const Index last = std::min(end, inner.right());
    if (first >= last) return;
    const auto has_void = [&](Index y) {
      return any_void(cells.row(y) + first - 1, last - first + 2);
    };

    bool void_above = has_void(inner.y - 1);
    bool void_here = has_void(inner.y);
    for (Index y = inner.y; y < inner.bottom(); ++y) {
      const bool void_below = has_void(y + 1);
      lines_ = {cells.row(y - 1), cells.row(y), cells.row(y + 1)};
      if (void_above || void_here || void_below) {
        row<Reading::with_voids>(first, last, y);
      } else {
        row<Reading::plain>(first, last, y);
      }
      // The whole run is finished, so that its stores stay aligned. edge() replaces its outer
      // cells.
      run_.finish(end - begin, &out_.at(begin, y),
                  &cells.at(begin, std::min(y + 2, out_.height - 1)));
      void_above = void_here;
      void_here = void_below;
    }
  }

  // Computes `count` cells along the raster's edge from (x, y), none of them a corner. This is
  // by_edge_rule() for vectors: in a small array, the edges would otherwise take most of the time.
  HWY_NOINLINE void edge(Index x, Index y, Index count, bool down) {
    const View<const Height>& cells = heights_.cells;
    const Halo& halo = heights_.halo;
    const Index at = down ? x : y;
    const Neighbours across = down ? neighbours(x, cells.width, halo.left, halo.right)
                                   : neighbours(y, cells.height, halo.top, halo.bottom);
    const Index inward =
        across.before - at;  // both neighbours are the inner line, or the edge itself
    const Index along = down ? cells.stride : 1;
    const Index to_inner = inward * (down ? 1 : cells.stride);
    std::array<Height, run_length + 2 + lanes> edge_line;
    std::array<Height, run_length + 2 + lanes> inner_line;
    std::array<float, run_length> results;
    for (Index done = 0; done < count; done += run_length) {
      const Index length = std::min(run_length, count - done);
      const Index left = down ? x : x + done;
      const Index top = down ? y + done : y;
      const Height* before = &cells.at(left, top) - along;
      for (Index k = 0; k < length + 2; ++k) {
        edge_line[k] = before[k * along];
        inner_line[k] = before[k * along + to_inner];
      }
      std::fill_n(&edge_line[length + 2], lanes, Height{0});
      std::fill_n(&inner_line[length + 2], lanes, Height{0});
      for (Index k = 0; k < length; k += lanes) {
        const HeightVector base = rules_.edges == Edges::extrapolate
                                      ? load<Reading::with_voids>(&edge_line[k + 1])
                                      : hn::Set(HeightTag(), not_a_number<Height>);
        HeightVector lines[3][3];  // across the edge, then along it
        for (int j = 0; j < 3; ++j) {
          HeightVector own = load<Reading::with_voids>(&edge_line[k + j]);
          HeightVector inside = load<Reading::with_voids>(&inner_line[k + j]);
          HeightVector outside = inside;
          if (rules_.edges != Edges::reflect) {
            own = own - base;
            inside = inside - base;
            outside = (own + own) - inside;
          }
          lines[0][j] = inward > 0 ? outside : inside;
          lines[1][j] = own;
          lines[2][j] = inward > 0 ? inside : outside;
        }
        Neighbourhood<HeightVector> w{lines[0][0], lines[0][1], lines[0][2],
                                      lines[1][0], lines[1][1], lines[1][2],
                                      lines[2][0], lines[2][1], lines[2][2]};
        if (down) w = {w.a, w.d, w.g, w.b, w.e, w.h, w.c, w.f, w.i};
        const BasicMetric<V> metric = metric_along(down ? left : left + k, down ? top + k : top,
                                                   std::min(lanes, length - k), down);
        run_.keeper()(cell_among_voids(w, metric, rules_), k);
      }
      run_.finish(length, results.data(), edge_line.data());
      for (Index k = 0; k < length; ++k)
        out_.at(down ? left : left + k, down ? top + k : top) = results[k];
    }
  }

  [[nodiscard]] HWY_INLINE BasicMetric<V> metric_along(Index x, Index y, Index count,
                                                       bool down) const {
    if (metric_.patches == nullptr && (metric_.rows == nullptr || !down))
      return splat_metric<V>(metric_.of_row(y));
    std::array<std::array<float, lanes>, 4> entries{};
    for (Index k = 0; k < count; ++k) {
      const Metric one = metric_.at(down ? x : x + k, down ? y + k : y);
      entries[0][k] = one.east_per_column;
      entries[1][k] = one.east_per_row;
      entries[2][k] = one.north_per_column;
      entries[3][k] = one.north_per_row;
    }
    return {hn::LoadU(Tag(), entries[0].data()), hn::LoadU(Tag(), entries[1].data()),
            hn::LoadU(Tag(), entries[2].data()), hn::LoadU(Tag(), entries[3].data())};
  }

  HWY_INLINE void corner(Index x, Index y) {
    run_begin_ = x;
    gathered(x, y, 1, splat_metric<V>(metric_.at(x, y)));
    run_.finish(1, &out_.at(x, y), &heights_.cells.at(x, y));
  }

  HWY_INLINE auto valid(HeightVector heights) const {
    return hn::AndNot(hn::Eq(heights, hn::Set(HeightTag(), heights_.nodata)),
                      hn::Le(hn::Abs(heights), hn::Set(HeightTag(), Height{height_limit})));
  }

  bool any_void(const Height* cells, Index count) const {
    if (count < lanes) return true;  // too short for a vector; "true" only selects the slower path
    auto all = valid(hn::LoadU(HeightTag(), cells + count - lanes));
    for (Index x = 0; x + lanes < count; x += lanes) {
      all = hn::And(all, valid(hn::LoadU(HeightTag(), cells + x)));
    }
    return !hn::AllTrue(HeightTag(), all);
  }

  enum class Reading { plain, with_voids };

  // Computes the cells [begin, end) of row y, in spans over which the metric has a single form:
  // Constant, Interpolated or Listed.
  template <Reading How>
  HWY_INLINE void row(Index begin, Index end, Index y) {
    if constexpr (Run::uses_metric) {
      if (metric_.patches != nullptr) return row_in_patches<How>(begin, end, y);
    }
    span<How>(begin, end, y, Constant{splat_metric<V>(metric_.of_row(y))});
  }

  template <Reading How>
  HWY_INLINE void row_in_patches(Index begin, Index end, Index y) {
    const int patch_y = metric_.patch_y(y);
    while (begin < end) {
      const Index patch_begin = begin - metric_.patch_x(begin);
      const Index stop = std::min(end, patch_begin + patch_size);
      const Patch& patch = metric_.patch_at(begin, y);
      if (patch.listed < 0) {
        span<How>(begin, stop, y, Interpolated{patch_row<V>(patch, patch_y), patch_begin});
      } else {
        span<How>(begin, stop, y,
                  Listed{metric_.listed + patch.listed + patch_y * patch_size, patch_begin});
      }
      begin = stop;
    }
  }

  struct Constant {
    BasicMetric<V> metric;
    [[nodiscard]] HWY_INLINE BasicMetric<V> at(Index /*x*/, Index /*count*/) const {
      return metric;
    }
  };

  struct Interpolated {
    PatchRow<V> line;
    Index patch_begin;
    [[nodiscard]] HWY_INLINE BasicMetric<V> at(Index x, Index /*count*/) const {
      return advance(line.start, line.step, hn::LoadU(Tag(), &counting[x - patch_begin]));
    }
    static constexpr auto counting = [] {
      std::array<float, patch_size + lanes> numbers{};
      for (std::size_t k = 0; k < numbers.size(); ++k) numbers[k] = static_cast<float>(k);
      return numbers;
    }();
  };

  struct Listed {
    const float* planes;
    Index patch_begin;
    [[nodiscard]] HWY_INLINE V plane(int index, Index x, Index count) const {
      const float* first = planes + index * patch_cells + (x - patch_begin);
      if (count == lanes) return hn::LoadU(Tag(), first);
      std::array<float, lanes> padded{};
      std::copy_n(first, count, padded.begin());
      return hn::LoadU(Tag(), padded.data());
    }
    [[nodiscard]] HWY_INLINE BasicMetric<V> at(Index x, Index count) const {
      return {plane(0, x, count), plane(1, x, count), plane(2, x, count), plane(3, x, count)};
    }
  };

  template <Reading How, class Form>
  HWY_INLINE void span(Index begin, Index end, Index y, const Form& form) {
    if (end - begin < lanes) {
      for (Index x = begin; x < end; x += lanes) {
        const Index count = std::min(lanes, end - x);
        gathered(x, y, count, form.at(x, count));
      }
      return;
    }
    // Local copies need not be reloaded after each store, as members would be.
    const Rules rules = rules_;
    const auto keep = run_.keeper();
    const Index first = run_begin_;
    const Height* above = lines_[0];
    const Height* here = lines_[1];
    const Height* below = lines_[2];
    const auto cells_from = [&](Index x) HWY_ATTR __attribute__((always_inline)) {
      const Neighbourhood<HeightVector> w{
          load<How>(above + x - 1), load<How>(above + x), load<How>(above + x + 1),
          load<How>(here + x - 1),  load<How>(here + x),  load<How>(here + x + 1),
          load<How>(below + x - 1), load<How>(below + x), load<How>(below + x + 1)};
      const BasicMetric<V> metric = form.at(x, lanes);
      if constexpr (How == Reading::plain) {
        keep(cell_without_voids(w, metric, rules), x - first);
      } else {
        keep(cell_among_voids(w, metric, rules), x - first);
      }
    };
    Index x = begin;
    for (; x + lanes <= end; x += lanes) cells_from(x);
    if (x < end) cells_from(end - lanes);  // overlaps the previous vector
  }

  template <Reading How>
  HWY_INLINE HeightVector load(const Height* cells) const {
    const HeightVector heights = hn::LoadU(HeightTag(), cells);
    if (How == Reading::plain) return heights;
    return hn::IfThenElse(valid(heights), heights, hn::Set(HeightTag(), not_a_number<Height>));
  }

  // The slow path for edges and short spans. It gathers `count` neighbourhoods one lane at a time,
  // and reads no others.
  HWY_NOINLINE void gathered(Index x, Index y, Index count, const BasicMetric<V>& metric) {
    Neighbourhood<std::array<Height, lanes>> cells{};
    for (Index k = 0; k < count; ++k) {
      const Neighbourhood<Height> w = neighbourhood_at(heights_, x + k, y, rules_.edges);
      cells.a[k] = w.a, cells.b[k] = w.b, cells.c[k] = w.c;
      cells.d[k] = w.d, cells.e[k] = w.e, cells.f[k] = w.f;
      cells.g[k] = w.g, cells.h[k] = w.h, cells.i[k] = w.i;
    }
    constexpr Reading as_is = Reading::plain;
    const Neighbourhood<HeightVector> w{
        load<as_is>(cells.a.data()), load<as_is>(cells.b.data()), load<as_is>(cells.c.data()),
        load<as_is>(cells.d.data()), load<as_is>(cells.e.data()), load<as_is>(cells.f.data()),
        load<as_is>(cells.g.data()), load<as_is>(cells.h.data()), load<as_is>(cells.i.data())};
    run_.keeper()(cell_among_voids(w, metric, rules_), x - run_begin_);
  }

  Heights<Height> heights_;
  View<float> out_;
  MetricView metric_;
  Rules rules_;

  Run& run_;
  Index run_begin_ = 0;
  std::array<const Height*, 3> lines_{};
};

template <class Kind, class Height>
void fill_plane(const Heights<Height>& heights, const Task& task, const Plane& plane,
                const MetricView& metric) {
  const Kind product(task.stencil, task.step);
  if constexpr (Kind::about.needs == Needs::gradient) {
    GradientRun run(product, plane.nodata);
    Kernel<Height, GradientRun>(heights, task, plane.out, metric, run).run();
  } else {
    DirectRun<Kind> run(product, plane.nodata);
    Kernel<Height, DirectRun<Kind>>(heights, task, plane.out, metric, run).run();
  }
}

template <class Kind>
void fill_if_wanted(const Task& task, const Plane& plane, const MetricView& metric) {
  if (plane.product->name != Kind::about.name || plane.out.size().cells() == 0) return;
  if (const auto* heights = std::get_if<Heights<float>>(&task.heights)) {
    fill_plane<Kind>(*heights, task, plane, metric);
  } else {
    fill_plane<Kind>(std::get<Heights<double>>(task.heights), task, plane, metric);
  }
}

// Computes one product at a time. The window's heights stay in the cache between products.
template <class... Kinds>
void fill_planes(const Task& task, const MetricView& metric, ProductList<Kinds...> /*all*/) {
  for (const Plane& plane : task.planes) (fill_if_wanted<Kinds>(task, plane, metric), ...);
}

void run_task(const Task& task, const MetricView& metric) {
  fill_planes(task, metric, Products());
  fill_planes(task, metric, GdaldemProducts());
}

const char* compiled_for() {
  return hwy::TargetName(HWY_TARGET);
}

}  // namespace clino::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clino::cpu {

HWY_EXPORT(run_task);
HWY_EXPORT(compiled_for);

void compute(const Task& task, const MetricView& metric) {
  if (task.footprint().family == Family::fitted_window) return compute_fits(task, metric);
  if (task.footprint().family == Family::rays) return compute_rays(task, metric);
  HWY_DYNAMIC_DISPATCH(run_task)(task, metric);
}

std::string target_name() {
  return HWY_DYNAMIC_DISPATCH(compiled_for)();
}

}  // namespace clino::cpu
#endif
