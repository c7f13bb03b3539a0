#include "kernels/ray_tables.hpp"

namespace clino {

RayTable::RayTable(const Task& task, Index near_stride, Index stride) {
  const auto count = [](const auto& list) { return static_cast<int>(list.size()); };
  const auto add_sample = [&](CellRay::Offset cell, Index its_stride) {
    samples.push_back({static_cast<int>(cell.row * its_stride + cell.column), 0,
                       static_cast<float>(cell.column), static_cast<float>(cell.row)});
  };
  const auto is_within = [](int reach, CellRay::Offset from, CellRay::Offset to) {
    return std::abs(to.column - from.column) <= reach && std::abs(to.row - from.row) <= reach;
  };
  for (const CellRay& ray : cell_rays(task.planes.front().product->rays, task.stencil.horizon)) {
    ListedRay listed{static_cast<float>(ray.columns), static_cast<float>(ray.rows), count(samples)};
    auto next = ray.samples.begin();
    for (; next != ray.samples.end() && is_within(near_reach, {0, 0}, *next); ++next)
      add_sample(*next, near_stride);
    listed.end_of_near_samples = count(samples);
    listed.first_stage = count(stages);
    while (next != ray.samples.end()) {
      const CellRay::Offset first = *next;
      const int first_sample = count(samples);
      for (; next != ray.samples.end() && is_within(stage_steps, first, *next); ++next)
        add_sample(*next, stride);
      const CellRay::Offset last = *std::prev(next);
      const Index summit = (first.row + last.row) / 2 * stride + (first.column + last.column) / 2;
      stages.push_back({first_sample, count(samples), static_cast<int>(summit)});
    }
    listed.end_stage = count(stages);
    rays.push_back(listed);
  }
}

SunPath::SunPath(const SunRay& ray, const Radius& radius, Index stride)
    : steps(ray.steps(radius)),
      columns(static_cast<float>(ray.columns)),
      rows(static_cast<float>(ray.rows)),
      tangent(ray.tangent),
      weight(ray.weight) {
  const bool is_along_row = std::abs(ray.columns) == 1;
  const double aside = is_along_row ? ray.rows : ray.columns;
  drift = std::llround(std::ldexp(std::abs(aside), fraction_bits));
  forward = static_cast<int>(is_along_row ? ray.columns : ray.rows * static_cast<double>(stride));
  sideways = (is_along_row ? static_cast<int>(stride) : 1) * (aside < 0 ? -1 : 1);
}

void for_each_sunlit_block(const Task& task, const MetricView& metric, const Rect& part,
                           const SunSource::Use& use) {
  metric.sun->for_each_block(part.moved(metric.left, metric.top), task.planes.front().product->rays,
                             [&](const Rect& cells, const std::vector<SunRay>& rays) {
                               use(cells.moved(-metric.left, -metric.top), rays);
                             });
}

float per_diameter_of(const Task& task, const MetricView& metric) {
  return static_cast<float>(std::abs(task.step.in_metres) / (2 * metric.sun->planet_radius()));
}

}  // namespace clino
