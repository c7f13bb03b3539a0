#pragma once

#include "geo/georeference.hpp"
#include "geo/reprojection.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// Converts lines and points to a DEM's columns and rows, as Placer does polygons. They have no
// interior, so any part that cannot be reprojected is simply left out.
class LinePlacer {
 public:
  // `from` is the shapes' CRS, or null if they are in the DEM's CRS.
  LinePlacer(OGRSpatialReferenceH from, const Georeference& dem);

  // Returns the line with its longitudes unwrapped, so that a track across 180 degrees takes the
  // short way. A line in a projected CRS is returned as it is.
  [[nodiscard]] Ring the_short_way(Ring line) const;

  // 360 degrees if the shapes' x is longitude, and otherwise 0.
  [[nodiscard]] double turn_of_shapes() const { return turn_of_shapes_; }

  // A kilometre in the unit of the shapes' CRS; infinite if there is no CRS.
  [[nodiscard]] double kilometre() const { return kilometre_; }

  // Returns the line's unbroken stretches, in columns and rows. A point is a line of one vertex.
  [[nodiscard]] std::vector<Ring> place(const Ring& line) const;

  // Returns the column and row of each vertex, or NaN where it has none. Edges must be short. Where
  // the line crosses a cut in the DEM's map, it gains a vertex at each side, and a NaN between
  // them.
  [[nodiscard]] Ring vertices_of(Ring& line) const;

  // The columns after which the DEM's map repeats, or 0 if it does not.
  [[nodiscard]] double columns_in_a_turn() const {
    return turn_ / std::hypot(transform_[1], transform_[4]);
  }

 private:
  [[nodiscard]] Ring reprojected(const Ring& line) const;
  [[nodiscard]] Ring reprojected_with_cuts(Ring& line) const;
  [[nodiscard]] bool is_jump(MapPoint from, MapPoint to) const;

  GeoTransform transform_;
  Box bounds_;                     // the DEM's bounds on its map
  double turn_ = 0;                // the width after which the DEM's map repeats, or 0
  double jump_length_ = INFINITY;  // an edge this long has jumped across a cut in the map

  // The transformations to the DEM's CRS and back. They are set only if the CRSs differ.
  std::optional<Reprojection> to_dem_;
  std::optional<Reprojection> from_dem_;

  double turn_of_shapes_ = 0;
  double kilometre_ = INFINITY;
};

// Returns about a kilometre in the CRS's unit. Reprojection bends a straight edge of that length by
// only a few centimetres.
double kilometre_in(OGRSpatialReferenceH crs);

// Returns a function for densified() that cuts edges into parts a kilometre long, or 1/2000 of the
// shape's extent if that is longer.
std::function<double(MapPoint, MapPoint)> short_edges(const Ring& shape, double kilometre);

}  // namespace clino
