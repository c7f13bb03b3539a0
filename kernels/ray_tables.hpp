#pragma once

// Rays as flat tables of offsets into padded heights, which both devices search alike.
//
// Padded heights are a copy of a window with all of its reach around it, so that a ray needs no
// test of bounds. Voids and cells beyond the raster are NaN, and a larger height is always higher
// ground. Beside them lie their summits: for each cell, the highest ground within `summit_reach`
// columns and rows of it. A ray is cut into stages that each fit under one summit, and a stage is
// skipped if its summit is too low to change the result. Rays towards the sun are long, so they
// also have peaks: the same over a wider square, for a leg of several stages.

#include <vector>

#include "core/pipeline/task.hpp"
#include "core/rays.hpp"

namespace clino {

inline constexpr int summit_reach = 4;
inline constexpr int stage_steps = 2 * summit_reach;

// A peak is the highest of the summits up to this many stages away from its cell, each way.
inline constexpr int peak_stages = 2;
inline constexpr int leg_steps = (2 * peak_stages + 1) * stage_steps;

// Which planes a search needs. Each includes those before it.
enum class Relief { heights, summits, peaks };

// Samples within this many columns and rows are near. They are never skipped, and a GPU keeps their
// heights in shared memory.
inline constexpr int near_reach = 16;

template <class Height>
CLINO_PORTABLE Height upright(Height height, const HeightStep& step) {
  return step.in_metres < 0 ? -height : height;
}

struct alignas(16) RaySample {
  int offset;
  float per_length;  // set by the kernel, where the metric is the same for a whole row
  float columns;
  float rows;
};

struct RayStage {
  int first_sample;
  int end_sample;
  int summit_offset;
};

struct ListedRay {
  float columns;  // a vector in the ray's direction, for when it has no sample
  float rows;
  int first_sample;
  int end_of_near_samples;
  int first_stage;
  int end_stage;
};

// The table of a fan or a compass, wherever it is stored.
struct RayTableView {
  const ListedRay* rays;
  const RayStage* stages;
  const RaySample* samples;
  int ray_count;
  int stage_count;
};

struct RayTable {
  // The offsets of near samples use `near_stride`, and all others use `stride`.
  RayTable(const Task& task, Index near_stride, Index stride);

  [[nodiscard]] RayTableView view() const {
    return {rays.data(), stages.data(), samples.data(), static_cast<int>(rays.size()),
            static_cast<int>(stages.size())};
  }

  std::vector<ListedRay> rays;
  std::vector<RayStage> stages;
  std::vector<RaySample> samples;
};

// A ray towards the sun. Each step moves one cell forward, and a fraction of a cell sideways.
struct SunPath {
  static constexpr int fraction_bits = 40;

  SunPath(const SunRay& ray, const Radius& radius, Index stride);

  // The offset of the cell that the ray passes at that step, or passes beside.
  [[nodiscard]] CLINO_PORTABLE int offset_at(int step) const {
    return step * forward + static_cast<int>(step * drift >> fraction_bits) * sideways;
  }

  // How far the ray is from that cell towards the next one sideways, from 0 to 1.
  [[nodiscard]] CLINO_PORTABLE float share_at(int step) const {
    return static_cast<float>(static_cast<std::uint32_t>(step * drift >> (fraction_bits - 32))) *
           0x1p-32F;
  }

  // The offset of the middle of `count` steps from `first`. Their cells are at most `count` apart
  // sideways, so a summit there covers a stage, and a peak covers a leg.
  [[nodiscard]] CLINO_PORTABLE int middle_offset(int first, int count) const {
    const int last = std::min(first + count - 1, steps);
    const auto nearest = static_cast<int>(first * drift >> fraction_bits);
    const auto farthest = -static_cast<int>(-last * drift >> fraction_bits);
    return (first + last) / 2 * forward + (nearest + farthest) / 2 * sideways;
  }

  std::int64_t drift;  // the sideways cells of one step, from 0 to 1 in fixed point
  int forward;         // offsets of one cell
  int sideways;
  int steps;
  float columns;  // these four are as in SunRay
  float rows;
  float tangent;
  float weight;
};

// Calls use(cells, rays) for each part of `part` over which the sun is in one place. Both
// rectangles are relative to the task's window.
void for_each_sunlit_block(const Task& task, const MetricView& metric, const Rect& part,
                           const SunSource::Use& use);

// The reciprocal of the planet's diameter, in steps of height.
float per_diameter_of(const Task& task, const MetricView& metric);

}  // namespace clino
