#pragma once

#include <array>
#include <optional>
#include <string>

#include "core/grid.hpp"

namespace clino {

// GDAL's order: x = [0] + column * [1] + row * [2], y = [3] + column * [4] + row * [5].
using GeoTransform = std::array<double, 6>;

// Where a raster's cells lie.
struct Georeference {
  Size size;
  std::optional<GeoTransform> transform;
  std::string crs;  // the horizontal CRS as WKT, or empty

  // The unit that the file states for the transform. These two fields matter only without a CRS.
  std::optional<double> axis_metres;
  bool axes_in_degrees = false;
};

}  // namespace clino
