#pragma once

#include "geo/zones/footprint.hpp"

namespace clino {

// An outer ring and its holes. A point is inside if an odd number of the rings enclose it.
using Polygon = std::vector<Ring>;

// Takes polygons from their own CRS to a DEM's columns and rows, wherever on Earth each is.
//
// Reprojecting the vertices is not enough: far from a projection's area of use they land anywhere,
// and the antimeridian or a pole tears the ring. So a polygon is first converted to unwrapped
// longitudes, which continue past 180 degrees, and is clipped to the DEM's footprint there.
class Placer {
 public:
  // `from` is the polygons' CRS, or null if they are in the DEM's CRS. Throws InputError, citing
  // `path`, if there is no transformation between the two CRSs.
  Placer(OGRSpatialReferenceH from, const Georeference& dem, const std::string& path);

  // Returns the parts of the polygon that may lie on the DEM, in columns and rows. Returns nullopt
  // if its coordinates are invalid or cannot be reprojected.
  [[nodiscard]] std::optional<std::vector<Polygon>> place(const Polygon& polygon) const;

 private:
  [[nodiscard]] std::optional<Ring> from_other_lon_lat(const Ring& ring) const;
  [[nodiscard]] std::optional<Ring> from_other_map(Ring ring) const;
  [[nodiscard]] std::vector<Polygon> parts_in(const Box& box, const Polygon& lon_lat) const;
  void add_in_cells(const Polygon& on_map, std::vector<Polygon>& parts) const;

  GeoTransform transform_;
  double turn_ = 0;  // 360 degrees, in the unit of the DEM's longitudes; 0 if none are needed
  std::vector<Box> boxes_;
  std::optional<DemFootprint>
      footprint_;  // if the DEM is projected, and the polygons are in another CRS

  // The remaining members are set only if the polygons are in another CRS than the DEM.
  std::optional<Reprojection> to_lon_lat_;
  double source_turn_ = 0;  // 360 degrees in their unit if they are in plain lon/lat; else 0
  double longest_edge_ = 0;
  Box dem_in_source_crs_;
  std::optional<MapPoint> source_north_pole_;
};

}  // namespace clino
