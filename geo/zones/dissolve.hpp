#pragma once

#include "clino/options.hpp"
#include "geo/zones/placer.hpp"

namespace clino {

// Returns the union of the polygons, as polygons that neither overlap each other nor cross
// themselves. Input that is already like that is returned unchanged; otherwise the result is a set
// of trapezoids. Outer rings run anticlockwise and holes clockwise, in both input and result.
//
// GEOS could do this, but GDAL may be built without GEOS, as it is in the Python wheel.
std::vector<Polygon> dissolved(std::vector<Polygon> polygons, const Progress& keep_going);

}  // namespace clino
