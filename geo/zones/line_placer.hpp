#pragma once

#include "geo/georeference.hpp"
#include "geo/reprojection.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// As Placer, for lines and points. They have no inside, so whatever has no place can be left out.
class LinePlacer {
 public:
  // `from` is null if they are in the DEM's CRS.
  LinePlacer(OGRSpatialReferenceH from, const Georeference& dem);

  // Its stretches, in columns and rows. A point is a line of one.
  [[nodiscard]] std::vector<Ring> place(const Ring& line) const;

 private:
  [[nodiscard]] Ring reprojected(const Ring& line) const;

  GeoTransform transform_;
  Box bounds_;              // of the DEM
  double turn_ = 0;         // 360 degrees, if its x is longitude
  double tear_ = INFINITY;  // no edge is so long, unless it jumps across the map

  // If the CRSs differ.
  std::optional<Reprojection> there_;
  std::optional<Reprojection> back_;
  double kilometre_ = 0;  // in their unit
};

// About a kilometre, in the CRS's unit: over that, a straight edge bends by a few centimetres.
double kilometre_in(OGRSpatialReferenceH crs);

// How many parts to cut an edge of that shape into.
std::function<double(MapPoint, MapPoint)> short_edges(const Ring& shape, double kilometre);

}  // namespace clino
