#pragma once

#include <limits>
#include <variant>

#include "clino/options.hpp"
#include "core/grid.hpp"
#include "core/metric.hpp"

namespace clino {

// Heights beyond this, either way, are voids: files use the ends of the float range as nodata.
inline constexpr float height_limit = 1e30F;

template <class T>
inline constexpr T not_a_number = std::numeric_limits<T>::quiet_NaN();

// The sides on which one more line of real cells lies in memory. The others are raster edges.
struct Halo {
  bool left = false;
  bool right = false;
  bool top = false;
  bool bottom = false;
};

// Height is float, or double where float would lose precision.
template <class Height>
struct Heights {
  View<const Height> cells;
  Halo halo;
  Height nodata = not_a_number<Height>;
};

using AnyHeights = std::variant<Heights<float>, Heights<double>>;

// One call of a kernel: a window of a file, or a whole array.
struct Task {
  AnyHeights heights;
  Stencil stencil;
  View<float> out;
  float out_nodata = not_a_number<float>;
};

}  // namespace clino
