#pragma once

#include "geo/zones/placer.hpp"

namespace clino {

// The sizes of whole shapes, on the DEM or off it, measured as the DEM's cells are.
class Ruler {
 public:
  // `from` is the shapes' CRS, or null if it is the DEM's. If all cells are alike, `steps` has a
  // column's and a row's metres east and north, and `cell_area` their square metres.
  Ruler(OGRSpatialReferenceH from, const Georeference& dem, std::optional<Matrix> steps,
        double cell_area);

  // `placed` is the same shape in columns and rows. These give NaN if it has no place on the
  // ground.
  [[nodiscard]] double area_of(const Polygon& polygon, const std::vector<Polygon>& placed) const;
  [[nodiscard]] double length_of(const Ring& line, const std::vector<Ring>& placed) const;

 private:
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
  double radius_ = NAN;  // of the equator
  double eccentricity_ = 0;
};

}  // namespace clino
