#pragma once

#include "geo/zones/placer.hpp"

namespace clino {

// Whether the polygons cover some ground twice. They are judged along evenly spaced lines, so an
// overlap of a few percent of their area may be missed. Shared edges and slivers do not count.
//
// Holes must run the other way round from the outer rings.
bool overlap_each_other(const std::vector<Polygon>& polygons);

}  // namespace clino
