#pragma once

#include "geo/reprojection.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// Map points on a net over the raster, its edges included.
std::vector<MapPoint> net_over(const Georeference& place);

// The ground that a projected raster covers, in the longitudes and latitudes of its own datum. A
// projection means nothing far from home, so only what lies here may be put through it.
class DemFootprint {
 public:
  // `turn` is 360 degrees in the unit of `lon_lat`.
  DemFootprint(const Georeference& place, OGRSpatialReferenceH crs, OGRSpatialReferenceH lon_lat,
               double turn);

  // They cover it with a margin. None reaches across the meridian where the map is cut open.
  [[nodiscard]] const std::vector<Box>& boxes() const { return boxes_; }

  // The map's width, if it repeats along x; else 0.
  [[nodiscard]] double period() const { return period_; }

  // A ring in one of those boxes, on the map.
  [[nodiscard]] Ring on_map(const Ring& ring, const Box& box) const;

 private:
  [[nodiscard]] Box bounds(const Georeference& place, const Reprojection& from_map) const;
  void cut_open(Box all, double meridian, double cell);

  double turn_;
  Reprojection to_map_;
  std::vector<Box> boxes_;
  double period_ = 0;
};

}  // namespace clino
