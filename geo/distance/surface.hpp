#pragma once

#include <array>
#include <memory>
#include <optional>

#include "clino/options.hpp"
#include "gdal/calls.hpp"
#include "geo/matrix.hpp"

namespace clino {

struct Ellipsoid {
  double radius;  // equatorial, in metres
  double eccentricity_squared;

  // Metres for each radian of longitude and of latitude, at a latitude in radians.
  [[nodiscard]] double parallel_radius(double latitude) const;
  [[nodiscard]] double meridian_radius(double latitude) const;
};

std::optional<Ellipsoid> ellipsoid_of(OGRSpatialReferenceH crs);

// The ground under a map, as PROJ knows it. One thread at a time may use it.
//
// Derivatives are taken of positions in space, not of longitudes and latitudes, so that neither
// the poles nor the antimeridian are special.
class Surface {
 public:
  using Position = std::array<double, 3>;  // metres from the body's centre

  // Null if the CRS is on no ellipsoid, or its projection cannot be inverted.
  static std::unique_ptr<Surface> under(OGRSpatialReferenceH crs);

  [[nodiscard]] std::unique_ptr<Surface> clone() const;

  std::optional<Position> position(MapPoint point);

  // Metres east and north on the ground for a unit of map x and y. Grid north is the way that y
  // points. Nothing outside the projection's domain.
  std::optional<Matrix> jacobian(MapPoint point, North north = North::grid);

  [[nodiscard]] double radius() const { return ellipsoid_.radius; }

 private:
  Surface() = default;
  [[nodiscard]] Position in_space(MapPoint lon_lat) const;
  bool meridians_are_parallel();
  std::optional<Position> tangent(MapPoint point, const Position& here, MapPoint direction);
  std::optional<Matrix> derivatives(MapPoint point, MapPoint lon_lat, North north);

  Ellipsoid ellipsoid_{};
  double radians_per_unit_ = 0;
  double step_ = 0;       // in map units
  bool repeats_ = false;  // along x
  CrsTransform to_lon_lat_;
  CrsTransform to_map_;
};

double distance_between(const Surface::Position& a, const Surface::Position& b);

}  // namespace clino
