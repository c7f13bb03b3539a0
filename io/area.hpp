#pragma once

// The area of a DEM that --bbox and --clip select. The Dem itself still describes the whole raster,
// so every cell gets the same distances as it would in a job over the whole DEM.

#include "core/totals/zones.hpp"
#include "io/input/dem.hpp"

namespace clino {

// Sets `dem.area` and `dem.clip` if the options give --bbox or --clip. If the selection misses the
// DEM, the area is left empty and an error message is returned for the caller to report. Throws
// UsageError or InputError if the options cannot be applied to this DEM.
std::optional<std::string> resolve_area(Dem& dem, const OpenOptions& how);

// The cells of the area, or the whole raster if there is no area. If the raster wraps round the
// globe, the rectangle may run over its east or west edge.
inline Rect cells_wanted(const Dem& dem) {
  return dem.area.value_or(whole(dem.place.size));
}

// The georeference of a rectangle of the DEM's cells.
Georeference place_of(const Dem& dem, const Rect& cells);

// Converts a rectangle from the raster's coordinates to coordinates relative to the area's corner.
Rect relative_to_area(const Dem& dem, const Rect& cells);

// The parts of `window` that lie outside the --clip polygons. Requires `dem.clip`.
std::vector<Rect> outside_clip(const Dem& dem, const Rect& window);
// Whether any cell of `window` lies inside the --clip polygons. Requires `dem.clip`.
bool touches_clip(const Dem& dem, const Rect& window);

// Adapts zones of the whole raster to the area. They are wrapped if the area runs over the raster's
// east or west edge, and otherwise returned unchanged.
std::unique_ptr<Zones> zones_for_area(std::unique_ptr<Zones> zones, const Dem& dem);

// The bounding rectangle of `parts`. If the raster wraps every `period` columns, the rectangle may
// cross the seam, so that it leaves out the widest gap between the parts.
Rect bounding(std::vector<Rect> parts, Index period = 0);

// The cells that the options' bbox overlaps. Throws InputError if there are none.
Rect cells_in_box(Dem grid, const InputOptions& options);

}  // namespace clino
