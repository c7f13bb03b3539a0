#pragma once

#include <limits>
#include <span>
#include <variant>

#include "clino/options.hpp"
#include "core/fills.hpp"
#include "core/halo.hpp"
#include "core/metric.hpp"
#include "core/product.hpp"

namespace clino {

// Heights beyond this, either way, are voids: files use the ends of the float range as nodata.
inline constexpr float height_limit = 1e30F;

template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

template <class Height>
CLINO_PORTABLE bool is_valid(Height height, Height nodata) {
  return std::fabs(height) <= Height{height_limit} && height != nodata;
}

template <class Height>
CLINO_PORTABLE Height void_as_nan(Height height, Height nodata) {
  return is_valid(height, nodata) ? height : not_a_number<Height>;
}

// Height is float, or double where float would lose precision.
template <class Height>
struct Heights {
  View<const Height> cells;
  Halo halo;
  Height nodata = not_a_number<Height>;
  // Usual fills of at least this size are voids too. It is set only for a caller's array on a GPU,
  // which no source reads first, so the CPU's loops leave it out.
  Height least_fill = INFINITY;

  [[nodiscard]] CLINO_PORTABLE bool is_fill(Height height) const {
    return std::fabs(height) >= least_fill && is_usual_fill(static_cast<float>(height));
  }
  [[nodiscard]] CLINO_PORTABLE bool holds(Height height) const {
    return is_valid(height, nodata) && !is_fill(height);
  }
  [[nodiscard]] CLINO_PORTABLE Height or_nan(Height height) const {
    return holds(height) ? height : not_a_number<Height>;
  }
};

using AnyHeights = std::variant<Heights<float>, Heights<double>>;

class Tally;
struct Encoding;
struct StoredLayers;

// Where one product goes.
struct Plane {
  const Product* product = nullptr;
  View<float> out;
  float nodata = not_a_number<float>;

  // For a backend.
  Tally* tally = nullptr;
  bool cells_wanted = true;            // else a GPU keeps them to itself
  const Encoding* encoding = nullptr;  // if a GPU is to encode them too
  bool details_wanted = false;         // of the tally, from a GPU
};

// What one plane's value must be for a cell to have a value in any.
struct Condition {
  int plane = 0;
  float lowest = -INFINITY;
  float highest = INFINITY;
  bool outside = false;  // then it must not be between them

  [[nodiscard]] CLINO_PORTABLE bool holds(float value, float nodata) const {
    const bool within = (value >= lowest) & (value <= highest);
    return (value == value) & (value != nodata) & (within != outside);
  }
};

inline constexpr int most_conditions = 16;
inline constexpr int most_planes = 12;

template <class Height>
CLINO_PORTABLE float elevation_of(Height height, Height void_height, const HeightStep& step,
                                  float nodata) {
  const bool valid = (height >= -height_limit) & (height <= height_limit) & (height != void_height);
  const auto elevation = static_cast<float>(height * step.in_unit + step.zero);
  return valid ? elevation : nodata;
}

// One call of a kernel: a window, or a whole array on a GPU.
struct Task {
  AnyHeights heights;
  Stencil stencil;
  std::span<const Plane> planes;  // each of a different product, with any elevation last
  HeightStep step;

  // For a backend with codecs. It decodes the heights from these, or else is given the planes'
  // cells and only encodes them.
  const StoredLayers* stored = nullptr;
  bool encode_only = false;

  std::span<const Rect> blanks;  // cells that a backend makes nodata, before it counts any

  std::span<const Condition> conditions;

  bool heights_on_device = false;  // already, so that a GPU reads them where they lie

  // The part that formulas compute.
  [[nodiscard]] Task without_elevation() const {
    Task rest = *this;
    if (planes.back().product->is_elevation()) rest.planes = planes.first(planes.size() - 1);
    return rest;
  }

  [[nodiscard]] bool needs_codecs() const {
    return stored != nullptr || std::any_of(planes.begin(), planes.end(), [](const Plane& plane) {
             return plane.encoding != nullptr;
           });
  }
};

// Calls use(task, metric) for the task as it is or, if aspects have a metric of their own, for each
// of its planes in turn.
template <class Use>
void for_each_metric(const Task& task, const MetricView& metric, Use use) {
  if (metric.true_north_patches == nullptr) return use(task, metric);
  for (const Plane& plane : task.planes) {
    Task one = task;
    one.planes = {&plane, 1};
    use(one, plane.product->is_direction() ? metric.for_directions() : metric);
  }
}

// Those of its products, each once.
inline std::vector<Fit> fits_of(const Task& task) {
  std::vector<Fit> fits;
  for (const Plane& plane : task.planes) {
    if (std::ranges::count(fits, plane.product->fit) == 0) fits.push_back(plane.product->fit);
  }
  return fits;
}

}  // namespace clino
