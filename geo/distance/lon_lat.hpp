#pragma once

#include "geo/distance/measure.hpp"
#include "geo/distance/surface.hpp"

namespace clino {

// A raster whose axes are longitude and latitude. Its ground needs no help from PROJ.
struct LonLatGrid {
  GeoTransform transform;
  Size size;
  Ellipsoid ellipsoid;
  double radians_per_unit;
  double height_metres;
};

Distances measure_lon_lat(const std::string& path, const LonLatGrid& grid);

}  // namespace clino
