#pragma once

#include "geo/zones/placer.hpp"

namespace clino {

// Measures the areas and lengths of whole shapes, including any parts off the DEM, in the same way
// as the DEM's cells are measured.
class Ruler {
 public:
  // `from` is the shapes' CRS, or null if it is the DEM's. If all cells have the same size, `steps`
  // holds a column step and a row step in metres east and north, and `cell_area` is a cell's area
  // in square metres.
  Ruler(OGRSpatialReferenceH from, const Georeference& dem, std::optional<Matrix> steps,
        double cell_area);

  // These return square metres and metres, or NaN if the shape cannot be located on the ground.
  // `placed` is the same shape in columns and rows.
  [[nodiscard]] double area_of(const Polygon& polygon, const std::vector<Polygon>& placed) const;
  [[nodiscard]] double length_of(const Ring& line, const std::vector<Ring>& placed) const;

  // Returns the distance from the first vertex to each. Edges must be short, and `placed` has the
  // same vertices in columns and rows.
  [[nodiscard]] std::vector<double> stations_of(const Ring& line, const Ring& placed) const;

 private:
  [[nodiscard]] std::vector<double> stations_along(const Ring& points, bool are_cells) const;
  [[nodiscard]] bool can_use_cells(const std::vector<Ring>& placed) const;
  [[nodiscard]] Ring in_radians(const Ring& dense) const;
  [[nodiscard]] double area_on_ellipsoid(const Ring& ring) const;

  Size raster_;
  std::optional<Matrix> steps_;
  double cell_area_;
  bool is_placed_whole_ = true;

  std::optional<Reprojection> to_lon_lat_;
  double radians_per_unit_ = 0;
  double kilometre_ = 0;
  double radius_ = NAN;  // the equatorial radius, in metres
  double eccentricity_ = 0;
};

}  // namespace clino
