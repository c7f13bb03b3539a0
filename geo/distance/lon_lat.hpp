#pragma once

#include "geo/distance/measure.hpp"
#include "geo/distance/surface.hpp"

namespace clino {

// A raster whose axes are longitude and latitude. Its ground distances follow from the ellipsoid
// alone, without PROJ.
struct LonLatGrid {
  GeoTransform transform;
  Size size;
  Ellipsoid ellipsoid;
  double radians_per_unit;
  double height_metres;
};

// Returns the grid's ground distances. Throws InputError if the grid lies beyond the poles.
Distances measure_lon_lat(const std::string& path, const LonLatGrid& grid);

}  // namespace clino
