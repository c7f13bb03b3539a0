#pragma once

#include <cmath>
#include <vector>

#include "core/grid.hpp"

namespace clino {

// The shape of the ground under a cell: the matrix that turns the rise over one column step and one
// row step into the gradient towards grid east and grid north. The matrix includes the conversion
// of the height unit. NaN marks a cell outside its projection's domain.
template <class Real>
struct BasicMetric {
  Real east_per_column;
  Real east_per_row;
  Real north_per_column;
  Real north_per_row;
};

struct alignas(16) Metric : BasicMetric<float> {};

// Returns the metric of a north-up grid. The cells' width and height are in the heights' unit.
constexpr Metric north_up_metric(double width, double height) {
  return {{static_cast<float>(1 / width), 0, 0, static_cast<float>(-1 / height)}};
}

// Where the metric varies along both axes, the raster is covered by square patches. They are
// aligned to the raster's origin, so that a cell's metric does not depend on its window.
inline constexpr Index patch_size = 64;
inline constexpr Index patch_cells = patch_size * patch_size;

// The metric over one patch, by bilinear interpolation. At (x, y) inside the patch, it is
//   (origin + y * per_y) + x * (per_x + y * per_xy)
// Where that is not accurate enough, the patch is "listed": every cell's metric is stored instead.
struct Patch {
  Metric origin;
  Metric per_x;
  Metric per_y;
  Metric per_xy;
  // The offset in MetricView::listed of four planes of patch_cells floats, or -1 if not listed.
  Index listed = -1;

  // Interpolates with the same bits as the kernels get along a row. The patch must not be listed.
  [[nodiscard]] CLINO_PORTABLE BasicMetric<float> at(int x, int y) const {
    const auto u = static_cast<float>(x);
    const auto v = static_cast<float>(y);
    const auto entry = [&](float Metric::* which) {
      return fmaf(fmaf(per_xy.*which, v, per_x.*which), u, fmaf(per_y.*which, v, origin.*which));
    };
    return {entry(&Metric::east_per_column), entry(&Metric::east_per_row),
            entry(&Metric::north_per_column), entry(&Metric::north_per_row)};
  }
};

class SunSource;

// The metric over one window. It comes from `patches` if that is set, else from `rows` if that is
// set, and else from `uniform`.
struct MetricView {
  Metric uniform{};
  const Metric* rows = nullptr;
  const Patch* patches = nullptr;
  const float* listed = nullptr;
  Index patches_across = 0;
  Index x_in_patch = 0;  // where the window's first cell lies within its patch
  Index y_in_patch = 0;
  const Patch* true_north_patches = nullptr;  // set if aspects need a metric of their own
  const SunSource* sun = nullptr;  // set if any product follows the sun; for the host only
  Index left = 0;  // the window's first column and row in the raster, for asking `sun`
  Index top = 0;

  // The metric that aspects are computed with.
  [[nodiscard]] MetricView for_directions() const {
    MetricView own = *this;
    if (true_north_patches != nullptr) own.patches = true_north_patches;
    return own;
  }

  [[nodiscard]] CLINO_PORTABLE const Patch& patch_at(Index x, Index y) const {
    return patches[whole_patches(y + y_in_patch) * patches_across + whole_patches(x + x_in_patch)];
  }
  [[nodiscard]] CLINO_PORTABLE int patch_x(Index x) const { return rest(x + x_in_patch); }
  [[nodiscard]] CLINO_PORTABLE int patch_y(Index y) const { return rest(y + y_in_patch); }

  [[nodiscard]] CLINO_PORTABLE Metric of_row(Index y) const {
    return rows != nullptr ? rows[y] : uniform;
  }

  [[nodiscard]] CLINO_PORTABLE Metric in_patch(Index x, Index y) const {
    const Patch& patch = patch_at(x, y);
    if (patch.listed >= 0) {
      const float* cell = listed + patch.listed + patch_y(y) * patch_size + patch_x(x);
      return {{cell[0], cell[patch_cells], cell[2 * patch_cells], cell[3 * patch_cells]}};
    }
    return {patch.at(patch_x(x), patch_y(y))};
  }

  [[nodiscard]] CLINO_PORTABLE Metric at(Index x, Index y) const {
    return patches != nullptr ? in_patch(x, y) : of_row(y);
  }

 private:
  // With unsigned operands, the division and the remainder compile to a shift and a mask.
  CLINO_PORTABLE static Index whole_patches(Index cells) {
    return static_cast<Index>(static_cast<std::uint64_t>(cells) / patch_size);
  }
  CLINO_PORTABLE static int rest(Index cells) {
    return static_cast<int>(static_cast<std::uint64_t>(cells) % patch_size);
  }
};

// Owns what a MetricView points to.
struct MetricField {
  Metric uniform{};
  std::vector<Metric> rows;
  std::vector<Patch> patches;
  std::vector<float> listed;
  Index patches_across = 0;
  Index x_in_patch = 0;
  Index y_in_patch = 0;
  std::vector<Patch> true_north_patches;
  const SunSource* sun = nullptr;
  Index left = 0;
  Index top = 0;

  [[nodiscard]] MetricView view() const {
    return {uniform,
            rows.empty() ? nullptr : rows.data(),
            patches.empty() ? nullptr : patches.data(),
            listed.data(),
            patches_across,
            x_in_patch,
            y_in_patch,
            true_north_patches.empty() ? nullptr : true_north_patches.data(),
            sun,
            left,
            top};
  }
};

// A raster's metric, window by window. Safe to call from many threads.
class MetricSource {
 public:
  virtual ~MetricSource() = default;
  [[nodiscard]] virtual MetricField over(const Rect& window) const = 0;
};

// Returns a window's metric. Unless `true_north` is null, the result also holds that source's
// metric, for aspects. `true_north` always gives patches, and they are aligned with any patches
// that `metric` gives.
inline MetricField metric_over(const Rect& window, const MetricSource& metric,
                               const MetricSource* true_north, const SunSource* sun = nullptr) {
  MetricField field = metric.over(window);
  field.sun = sun;
  field.left = window.x;
  field.top = window.y;
  if (true_north == nullptr) return field;
  MetricField turned = true_north->over(window);
  for (Patch& patch : turned.patches) {
    if (patch.listed >= 0) patch.listed += std::ssize(field.listed);
  }
  field.listed.insert(field.listed.end(), turned.listed.begin(), turned.listed.end());
  field.true_north_patches = std::move(turned.patches);
  field.patches_across = turned.patches_across;
  field.x_in_patch = turned.x_in_patch;
  field.y_in_patch = turned.y_in_patch;
  return field;
}

class UniformMetric final : public MetricSource {
 public:
  explicit UniformMetric(Metric metric) { field_.uniform = metric; }
  [[nodiscard]] MetricField over(const Rect& /*window*/) const override { return field_; }

 private:
  MetricField field_;
};

}  // namespace clino
