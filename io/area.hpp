#pragma once

// The part of a DEM that --bbox and --clip ask for. The Dem stays whole, so that every cell is
// measured as it would be in the whole job.

#include "core/totals/zones.hpp"
#include "io/input/dem.hpp"

namespace clino {

// Sets the Dem's area and clip, if the options ask for either. If that misses the DEM, the area is
// empty, and it returns the sentence to fail with.
std::optional<std::string> resolve_area(Dem& dem, const OpenOptions& how);

// All of it, by default. If the raster wraps, they may run over its east or west edge.
inline Rect cells_wanted(const Dem& dem) {
  return dem.area.value_or(whole(dem.place.size));
}

Georeference place_of(const Dem& dem, const Rect& cells);

// Cells of the raster, counted from the area's corner instead.
Rect from_areas_corner(const Dem& dem, const Rect& cells);

// Of a Dem that has a clip.
std::vector<Rect> outside_clip(const Dem& dem, const Rect& window);
bool touches_clip(const Dem& dem, const Rect& window);

// Zones of the whole raster, fit for the area.
std::unique_ptr<Zones> for_area(std::unique_ptr<Zones> zones, const Dem& dem);

// The rectangle round the parts. If the raster wraps every `period` columns, it leaves out the
// widest gap between them.
Rect bounding(std::vector<Rect> parts, Index period = 0);

}  // namespace clino
