#include "geo/distance/surface.hpp"

#include <numbers>

#include "clino/errors.hpp"
#include "geo/crs.hpp"

namespace clino {
namespace {

using Position = Surface::Position;

Position scaled_difference(const Position& to, const Position& from, double factor) {
  return {(to[0] - from[0]) * factor, (to[1] - from[1]) * factor, (to[2] - from[2]) * factor};
}

double dot(const Position& a, const Position& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

std::optional<MapPoint> transformed(OGRCoordinateTransformationH transform, MapPoint point) {
  int good = 0;
  if (OCTTransformEx(transform, 1, &point.x, &point.y, nullptr, &good) == 0 || good == 0 ||
      !std::isfinite(point.x + point.y)) {
    return std::nullopt;
  }
  return point;
}

// Returns a CRS of unrotated longitude and latitude on the same ellipsoid as `crs`.
Crs lon_lat_under(OGRSpatialReferenceH crs) {
  Crs base;
  if (OSRIsProjected(crs) != 0) {
    base.reset(OSRCloneGeogCS(crs));
  }
  if (!base || OSRIsGeographic(base.get()) == 0 || OSRIsDerivedGeographic(base.get()) != 0) {
    base.reset(OSRNewSpatialReference(nullptr));
    if (!base ||
        OSRSetGeogCS(base.get(), "unknown", "unknown", "unknown", OSRGetSemiMajor(crs, nullptr),
                     OSRGetInvFlattening(crs, nullptr), nullptr, 0, nullptr, 0) != OGRERR_NONE) {
      return nullptr;
    }
  }
  OSRSetAxisMappingStrategy(base.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return base;
}

}  // namespace

double Ellipsoid::parallel_radius(double latitude) const {
  const double sine = std::sin(latitude);
  return radius * std::cos(latitude) / std::sqrt(1 - eccentricity_squared * sine * sine);
}

double Ellipsoid::meridian_radius(double latitude) const {
  const double sine = std::sin(latitude);
  const double w = 1 - eccentricity_squared * sine * sine;
  return radius * (1 - eccentricity_squared) / (w * std::sqrt(w));
}

std::optional<Ellipsoid> ellipsoid_of(OGRSpatialReferenceH crs) {
  const GdalLog suppressed;
  OGRErr major_error = OGRERR_NONE;
  OGRErr minor_error = OGRERR_NONE;
  const double major = OSRGetSemiMajor(crs, &major_error);
  const double minor = OSRGetSemiMinor(crs, &minor_error);
  if (major_error != OGRERR_NONE || minor_error != OGRERR_NONE || !(major > 0)) return std::nullopt;
  return Ellipsoid{major, 1 - (minor / major) * (minor / major)};
}

double distance_between(const Position& a, const Position& b) {
  return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
}

std::unique_ptr<Surface> Surface::under(OGRSpatialReferenceH crs) {
  const GdalLog suppressed;
  const auto ellipsoid = ellipsoid_of(crs);
  const Crs lon_lat = ellipsoid ? lon_lat_under(crs) : nullptr;
  if (!ellipsoid || !lon_lat) return nullptr;

  std::unique_ptr<Surface> surface(new Surface());
  surface->ellipsoid_ = *ellipsoid;
  surface->radians_per_unit_ = OSRGetAngularUnits(lon_lat.get(), nullptr);
  // The step is long enough to swamp PROJ's rounding errors, but short enough for the ground to be
  // flat. It is 64 m on Earth.
  const auto unit = linear_unit(crs);
  surface->step_ = 1e-5 * (unit ? ellipsoid->radius / unit->metres : 180 / std::numbers::pi);
  surface->to_lon_lat_.reset(OCTNewCoordinateTransformation(crs, lon_lat.get()));
  if (!surface->to_lon_lat_) return nullptr;
  surface->to_map_.reset(OCTGetInverse(surface->to_lon_lat_.get()));
  if (!surface->to_map_) return nullptr;
  surface->repeats_ = !unit || surface->meridians_are_parallel();
  return surface;
}

std::unique_ptr<Surface> Surface::clone() const {
  const GdalLog log;
  std::unique_ptr<Surface> copy(new Surface());
  copy->ellipsoid_ = ellipsoid_;
  copy->radians_per_unit_ = radians_per_unit_;
  copy->step_ = step_;
  copy->repeats_ = repeats_;
  copy->to_lon_lat_.reset(OCTClone(to_lon_lat_.get()));
  copy->to_map_.reset(OCTClone(to_map_.get()));
  log.require<Error>(copy->to_lon_lat_ && copy->to_map_, "PROJ cannot serve another thread",
                     "; try --threads 1");
  return copy;
}

Position Surface::in_space(MapPoint lon_lat) const {
  const double longitude = lon_lat.x * radians_per_unit_;
  const double sine = std::sin(lon_lat.y * radians_per_unit_);
  const double normal =
      ellipsoid_.radius / std::sqrt(1 - ellipsoid_.eccentricity_squared * sine * sine);
  const double from_axis = normal * std::cos(lon_lat.y * radians_per_unit_);
  return {from_axis * std::cos(longitude), from_axis * std::sin(longitude),
          normal * (1 - ellipsoid_.eccentricity_squared) * sine};
}

std::optional<Position> Surface::position(MapPoint point) {
  const auto lon_lat = transformed(to_lon_lat_.get(), point);
  if (!lon_lat) return std::nullopt;
  return in_space(*lon_lat);
}

// Returns the derivative of position along `direction`, by central differences. Near the edge of
// the domain or a cut in the map, the two sides disagree or one is missing. Shorter steps are then
// tried, and a one-sided difference is the last resort.
std::optional<Position> Surface::tangent(MapPoint point, const Position& here, MapPoint direction) {
  std::optional<Position> one_sided;
  double step = step_;
  for (int attempt = 0; attempt < 4; ++attempt, step /= 8) {
    const auto ahead = position({point.x + step * direction.x, point.y + step * direction.y});
    const auto behind = position({point.x - step * direction.x, point.y - step * direction.y});
    const double forward = ahead ? distance_between(*ahead, here) : INFINITY;
    const double backward = behind ? distance_between(*behind, here) : INFINITY;
    if (ahead && behind && forward + backward < 1.00001 * distance_between(*ahead, *behind) &&
        std::abs(forward - backward) < 2e-3 * forward) {
      return scaled_difference(*ahead, *behind, 0.5 / step);
    }
    if (ahead && forward <= backward) {
      one_sided = scaled_difference(*ahead, here, 1 / step);
    } else if (behind) {
      one_sided = scaled_difference(here, *behind, 1 / step);
    }
  }
  return one_sided;
}

std::optional<Matrix> Surface::derivatives(MapPoint point, MapPoint lon_lat, North north) {
  const Position here = in_space(lon_lat);
  const auto along_x = tangent(point, here, {1, 0});
  const auto along_y = tangent(point, here, {0, 1});
  if (!along_x || !along_y) return std::nullopt;
  const double y_north = std::sqrt(dot(*along_y, *along_y));
  const double x_north = dot(*along_x, *along_y) / y_north;
  const double x_east = std::sqrt(dot(*along_x, *along_x) - x_north * x_north);
  if (!(x_east > 1e-9 * y_north)) return std::nullopt;
  if (north == North::grid) return Matrix{x_east, 0, x_north, y_north};

  const double longitude = lon_lat.x * radians_per_unit_;
  const double latitude = lon_lat.y * radians_per_unit_;
  const Position east{-std::sin(longitude), std::cos(longitude), 0};
  const Position poleward{-std::sin(latitude) * east[1], std::sin(latitude) * east[0],
                          std::cos(latitude)};
  return Matrix{dot(*along_x, east), dot(*along_y, east), dot(*along_x, poleward),
                dot(*along_y, poleward)};
}

bool Surface::meridians_are_parallel() {
  const auto x_at = [&](double longitude, double latitude) {
    const auto point =
        transformed(to_map_.get(), {longitude / radians_per_unit_, latitude / radians_per_unit_});
    return point ? point->x : NAN;
  };
  const auto upright = [&](double longitude) {
    return std::abs(x_at(longitude, 0.2) - x_at(longitude, 1)) < 1e-3 * step_;
  };
  return upright(-2) && upright(0.3) && upright(1.5);
}

std::optional<Matrix> Surface::jacobian(MapPoint point, North north) {
  const auto lon_lat = transformed(to_lon_lat_.get(), point);
  const auto back = lon_lat ? transformed(to_map_.get(), *lon_lat) : std::nullopt;
  if (!lon_lat || !back) return std::nullopt;
  // An inverse projection may return a result for a point that is off the map, so check the round
  // trip. Such a point is real ground only if the map repeats, as Mercator does past 180 degrees.
  if (std::hypot(repeats_ ? 0 : back->x - point.x, back->y - point.y) > 10 * step_)
    return std::nullopt;
  return derivatives(point, *lon_lat, north);
}

}  // namespace clino
