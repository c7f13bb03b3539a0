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

// The ellipsoid's surface under a map projection, evaluated through PROJ. One thread at a time may
// use it.
//
// Derivatives are taken of positions in space, not of longitudes and latitudes, so that neither
// the poles nor the antimeridian are special.
class Surface {
 public:
  using Position = std::array<double, 3>;  // metres from the body's centre

  // Returns the surface for a CRS, or null if it has no ellipsoid or cannot be inverted.
  static std::unique_ptr<Surface> under(OGRSpatialReferenceH crs);

  [[nodiscard]] std::unique_ptr<Surface> clone() const;

  // Returns the geocentric position of a map point, or nullopt if PROJ cannot invert the point.
  std::optional<Position> position(MapPoint point);

  // Returns the metres east and north on the ground for one unit of map x and y, or nullopt outside
  // the projection's domain. Grid north is the direction of map y.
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
  double step_ = 0;       // the finite-difference step, in map units
  bool repeats_ = false;  // whether the map is periodic along x
  CrsTransform to_lon_lat_;
  CrsTransform to_map_;
};

double distance_between(const Surface::Position& a, const Surface::Position& b);

}  // namespace clino
