#pragma once

#include "geo/zones/footprint.hpp"

namespace clino {

// An outer ring and its holes. A point is in it if it is in an odd number of the rings.
using Polygon = std::vector<Ring>;

// Takes polygons from their own CRS to a DEM's columns and rows, wherever on Earth each is.
//
// A polygon cannot simply be reprojected by its vertices: far from a projection's home they land
// anywhere, and at 180 degrees or a pole the ring is torn. So it goes by way of longitudes that run
// on past 180, and is cut to the DEM's footprint there.
class Placer {
 public:
  // `from` is null if the polygons are in the DEM's CRS. Throws InputError, with `path`, if there
  // is no way from the one to the other.
  Placer(OGRSpatialReferenceH from, const Georeference& dem, const std::string& path);

  // The parts that may lie on the DEM. Nothing if it has no place on the ground.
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

  // If they are.
  std::optional<Reprojection> to_lon_lat_;
  double their_turn_ = 0;  // if they are in longitudes and latitudes about the same poles
  double longest_edge_ = 0;
  Box dem_in_theirs_;
  std::optional<MapPoint> their_north_pole_;
};

}  // namespace clino
