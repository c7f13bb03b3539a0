#pragma once

#include <limits>
#include <span>
#include <tuple>
#include <variant>

#include "clino/options.hpp"
#include "core/fills.hpp"
#include "core/halo.hpp"
#include "core/metric.hpp"
#include "core/product.hpp"

namespace clino {

// Heights of greater magnitude are voids, because files use the ends of the float range as nodata.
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
  // Usual fills (see is_usual_fill) of at least this magnitude are voids too. The field is set only
  // for a caller's array on a GPU, which no source screens first, so the CPU's loops ignore it.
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

// Where one product's results go.
struct Plane {
  const Product* product = nullptr;
  View<float> out;
  float nodata = not_a_number<float>;
  Tally* tally = nullptr;               // set if the backend should also total the results
  const Stencil* parameters = nullptr;  // null to use the task's stencil
  bool is_conditional = true;           // if false, the task's conditions leave it whole
};

// A test of one plane's value. A cell that fails it becomes nodata in every conditional plane.
struct Condition {
  int plane = 0;
  float lowest = -INFINITY;
  float highest = INFINITY;
  bool outside = false;  // if true, the value must lie outside the range

  [[nodiscard]] CLINO_PORTABLE bool holds(float value, float nodata) const {
    const bool within = (value >= lowest) & (value <= highest);
    return (value == value) & (value != nodata) & (within != outside);
  }
};

inline constexpr int most_conditions = 16;

template <class Height>
CLINO_PORTABLE float elevation_of(Height height, Height void_height, const HeightStep& step,
                                  float nodata) {
  const bool valid = (height >= -height_limit) & (height <= height_limit) & (height != void_height);
  const auto elevation = static_cast<float>(height * step.in_unit + step.zero);
  return valid ? elevation : nodata;
}

// The computing of one window, or of a whole array on a GPU. A backend may read the heights and
// their halo, and no cell beyond those. It writes every cell of every plane.
struct Task {
  AnyHeights heights;
  Stencil stencil;
  // Planes with the same parameters must be of different products.
  std::span<const Plane> planes;
  HeightStep step;

  // From the window's mask. The backend makes these cells nodata before it counts any.
  std::span<const Rect> blanks;
  std::span<const Condition> conditions;

  // Valid only for a task whose planes are all computed by one kernel call.
  [[nodiscard]] Footprint footprint() const { return planes.front().product->footprint(stencil); }
};

// Calls use(task, metric) for each group of planes that one kernel call can compute: those with the
// same parameters, rays and metric. Each call sees only as much halo as its products reach, so
// the results do not depend on what else is in the pass. Elevation needs no kernel, and is left
// out.
template <class Use>
void for_each_kernel_call(const Task& task, const MetricView& metric, Use use) {
  const auto call_of = [&](const Plane& plane) {
    return std::tuple(plane.parameters, plane.product->is_elevation(), plane.product->rays,
                      plane.product->is_of_aspect && metric.true_north_patches != nullptr);
  };
  std::vector<Plane> planes(task.planes.begin(), task.planes.end());
  for (auto first = planes.begin(), end = first; first != planes.end(); first = end) {
    end = std::partition(first + 1, planes.end(),
                         [&](const Plane& plane) { return call_of(plane) == call_of(*first); });
    if (first->product->is_elevation()) continue;
    Task part = task;
    part.planes = {first, end};
    if (first->parameters != nullptr) part.stencil = *first->parameters;
    const Reach reach = part.footprint().reach;
    std::visit([&](auto& heights) { heights.halo = cut_to(reach, heights.halo); }, part.heights);
    use(part, first->product->is_of_aspect ? metric.for_directions() : metric);
  }
}

// A batch: the same task for several arrays that lie a fixed number of cells apart.
struct BatchLayers {
  Index count = 1;
  Index height_stride = 0;
  std::vector<Index> plane_strides;
};

// Returns the distinct fits that a task's products need.
inline std::vector<Fit> fits_of(const Task& task) {
  std::vector<Fit> fits;
  for (const Plane& plane : task.planes) {
    if (std::ranges::count(fits, plane.product->fit) == 0) fits.push_back(plane.product->fit);
  }
  return fits;
}

}  // namespace clino
