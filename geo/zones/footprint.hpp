#pragma once

#include "geo/reprojection.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// Returns the map coordinates of a regular grid of sample points over the raster, edges included.
std::vector<MapPoint> sample_grid_over(const Georeference& place);

// The ground that a projected raster covers, in longitudes and latitudes on the raster's datum. A
// projection gives nonsense far from its area of use, so shapes are clipped to this footprint
// before they are projected.
class DemFootprint {
 public:
  // `turn` is 360 degrees in the unit of `lon_lat`.
  DemFootprint(const Georeference& place, OGRSpatialReferenceH crs, OGRSpatialReferenceH lon_lat,
               double turn);

  // Boxes that cover the raster with a margin. None crosses the meridian where the map is cut.
  [[nodiscard]] const std::vector<Box>& boxes() const { return boxes_; }

  // The map's width, if it repeats along x; else 0.
  [[nodiscard]] double period() const { return period_; }

  // Projects a lon/lat ring onto the raster's map. The ring must lie in `box`, one of boxes().
  [[nodiscard]] Ring on_map(const Ring& ring, const Box& box) const;

 private:
  [[nodiscard]] Box bounds(const Georeference& place, const Reprojection& from_map) const;
  void split_at_meridian(Box all, double meridian, double cell);

  double turn_;
  Reprojection to_map_;
  std::vector<Box> boxes_;
  double period_ = 0;
};

}  // namespace clino
