#pragma once

#include "clino/options.hpp"
#include "geo/zones/placer.hpp"

namespace clino {

// The ground that any of the polygons covers, as polygons that neither overlap each other nor cross
// themselves. If the polygons are like that already, they are returned as they are; otherwise the
// result is trapezoids. Outer rings run anticlockwise and holes clockwise, before and after.
//
// GEOS can do this too, but GDAL may be built without it, and is in the wheel.
std::vector<Polygon> dissolved(std::vector<Polygon> polygons, const Progress& keep_going);

}  // namespace clino
