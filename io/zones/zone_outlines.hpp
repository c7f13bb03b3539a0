#pragma once

#include "geo/georeference.hpp"
#include "geo/zones/rings.hpp"
#include "io/zones/shape_source.hpp"

namespace clino {

// Returns the rings, lines and points of the zones, in the raster's columns and rows, for drawing.
// Zones that are a raster have none.
std::vector<Ring> outlines_of_zones(const ShapeSource& zones, const Georeference& raster);

}  // namespace clino
