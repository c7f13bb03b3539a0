#include "geo/grid_sun.hpp"

#include <bit>
#include <cmath>
#include <mutex>
#include <numbers>
#include <tuple>

#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/reprojection.hpp"
#include "geo/solar_position.hpp"

namespace clino {
namespace {

constexpr double one_degree = std::numbers::pi / 180;
constexpr double earth_radius = 6371008.8;
constexpr int minutes_per_ray = 4;
constexpr int rays_per_day = 24 * 60 / minutes_per_ray;

double dot(const EarthVector& a, const EarthVector& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

// Returns the ray towards (east, north, up). `steps` is as in SunRequest, in the same axes.
SunRay ray_towards(const Matrix& steps, double east, double north, double up, double weight) {
  constexpr double steepest = 1e6;
  if (std::hypot(east, north) * steepest < up)
    std::tie(east, north) = std::pair(0.0, up / steepest);
  const Matrix to_cells = steps.inverse();
  const double columns = to_cells.a * east + to_cells.b * north;
  const double rows = to_cells.c * east + to_cells.d * north;
  const double larger = std::max(std::abs(columns), std::abs(rows));
  // A sun along an axis or a diagonal must meet whole cells, in spite of rounding.
  const auto snapped = [](double step) {
    return std::abs(step - std::round(step)) < 1e-7 ? std::round(step) : step;
  };
  return {snapped(columns / larger), snapped(rows / larger),
          static_cast<float>(up / std::hypot(east, north)), static_cast<float>(weight)};
}

// `north` is the bearing of the north that the azimuth is from.
SunRay ray_of_light(const Matrix& steps, const Light& light, double north) {
  const double azimuth = light.azimuth * one_degree + north;
  const double level = std::cos(light.altitude * one_degree);
  return ray_towards(steps, level * std::sin(azimuth), level * std::cos(azimuth),
                     std::sin(light.altitude * one_degree), 1);
}

class UniformSun final : public SunSource {
 public:
  explicit UniformSun(SunRay ray) : rays_{ray} {}

  void for_each_block(const Rect& window, Rays /*rays*/, const Use& use) const override {
    use(window, rays_);
  }
  [[nodiscard]] double planet_radius() const override { return earth_radius; }

 private:
  std::vector<SunRay> rays_;
};

// The level plane at a point, and how the grid lies in it.
struct LevelPlane {
  double longitude;
  EarthVector east;
  EarthVector north;
  EarthVector up;
  Matrix steps;

  [[nodiscard]] SunRay ray_to(const EarthVector& sun, double weight) const {
    return ray_towards(steps, dot(sun, east), dot(sun, north), dot(sun, up), weight);
  }
};

class PlacedSun final : public SunSource {
 public:
  PlacedSun(const GeoTransform& transform, OGRSpatialReferenceH crs, OGRSpatialReferenceH lon_lat,
            const SunRequest& request)
      : transform_(transform),
        request_(request),
        to_lon_lat_(crs, lon_lat),
        radians_(OSRGetAngularUnits(lon_lat, nullptr)),
        semi_major_(OSRGetSemiMajor(lon_lat, nullptr)),
        flattened_(std::pow(OSRGetSemiMinor(lon_lat, nullptr) / semi_major_, 2)) {
    // From a block's centre to its corner, the sun moves by under 0.03 degrees.
    const double radians_per_unit = is_angular(crs) ? OSRGetAngularUnits(crs, nullptr)
                                                    : OSRGetLinearUnits(crs, nullptr) / semi_major_;
    const double cell = steps_of(transform).stretches().first * radians_per_unit;
    side_ = static_cast<Index>(std::bit_floor(
        static_cast<std::uint64_t>(std::clamp(0.04 * one_degree / cell, 1.0, 128.0))));
    // Blocks start at the map's origin. The odd fraction is so that no usual grid is on a tie.
    const MapPoint origin = cell_point(transform, {0, 0});
    origin_column_ =
        static_cast<Index>(std::floor(std::fmod(origin.x, static_cast<double>(side_)) + 0.377));
    origin_row_ =
        static_cast<Index>(std::floor(std::fmod(origin.y, static_cast<double>(side_)) + 0.377));
    // The date's solar day lies within these two days at any longitude.
    for (int k = 0; request.date && k <= 2 * rays_per_day; ++k)
      path_.push_back(
          direction_of_sun(*request.date + std::chrono::minutes(k * minutes_per_ray - 12 * 60)));
  }

  [[nodiscard]] bool is_located() const { return to_lon_lat_.exists(); }
  [[nodiscard]] double planet_radius() const override {
    return semi_major_ * (2 + std::sqrt(flattened_)) / 3;
  }

  void for_each_block(const Rect& window, Rays rays, const Use& use) const override {
    const auto first = [&](Index at, Index origin) {
      return at - ((at - origin) % side_ + side_) % side_;
    };
    for (Index y = first(window.y, origin_row_); y < window.bottom(); y += side_) {
      for (Index x = first(window.x, origin_column_); x < window.right(); x += side_) {
        const Rect block{x, y, side_, side_};
        use(intersection(block, window), rays_over(plane_under(block), rays));
      }
    }
  }

 private:
  // It is NaN if the block's centre is outside the projection's domain.
  [[nodiscard]] LevelPlane plane_under(const Rect& block) const {
    const double x = static_cast<double>(block.x) + static_cast<double>(side_) / 2;
    const double y = static_cast<double>(block.y) + static_cast<double>(side_) / 2;
    std::vector<MapPoint> points;
    constexpr double near = 0.125;
    for (const auto& [across, down] :
         {std::pair{0.0, 0.0}, {-near, 0.0}, {near, 0.0}, {0.0, -near}, {0.0, near}})
      points.push_back(map_point(transform_, x + across, y + down));
    {
      const std::scoped_lock lock(mutex_);
      points = to_lon_lat_.of(points);
    }
    const double longitude = points[0].x * radians_;
    const double latitude = points[0].y * radians_;
    LevelPlane plane{longitude,
                     {-std::sin(longitude), std::cos(longitude), 0},
                     {-std::sin(latitude) * std::cos(longitude),
                      -std::sin(latitude) * std::sin(longitude), std::cos(latitude)},
                     normal_at(points[0]),
                     {}};
    const auto step = [&](int from, const EarthVector& axis) {
      return (dot(position_of(points[from + 1]), axis) - dot(position_of(points[from]), axis)) /
             (2 * near);
    };
    plane.steps = {step(1, plane.east), step(3, plane.east), step(1, plane.north),
                   step(3, plane.north)};
    return plane;
  }

  [[nodiscard]] EarthVector normal_at(MapPoint point) const {
    const double level = std::cos(point.y * radians_);
    return {level * std::cos(point.x * radians_), level * std::sin(point.x * radians_),
            std::sin(point.y * radians_)};
  }

  [[nodiscard]] EarthVector position_of(MapPoint point) const {
    const auto [x, y, z] = normal_at(point);
    const double radius = semi_major_ / std::sqrt(1 - (1 - flattened_) * z * z);
    return {radius * x, radius * y, radius * flattened_ * z};
  }

  [[nodiscard]] std::vector<SunRay> rays_over(const LevelPlane& plane, Rays rays) const {
    // A weight of NaN makes the cells nodata.
    if (!std::isnormal(plane.steps.determinant())) return {{1, 0, 0, NAN}};
    if (rays == Rays::sun_over_day) return rays_of_day(plane);
    if (request_.time) {
      const EarthVector sun = direction_of_sun(*request_.time);
      return dot(sun, plane.up) > 0 ? std::vector{plane.ray_to(sun, 1)} : std::vector<SunRay>();
    }
    const Matrix to_cells = steps_of(transform_).inverse();
    const Matrix& steps = plane.steps;
    const double grid_north = std::atan2(steps.a * to_cells.b + steps.b * to_cells.d,
                                         steps.c * to_cells.b + steps.d * to_cells.d);
    return {ray_of_light(steps, request_.light, request_.from_true_north ? 0 : grid_north)};
  }

  // The day runs from one local mean midnight to the next. An interval in which the sun rises or
  // sets is cut at that moment, so that level ground gets the day's exact length.
  [[nodiscard]] std::vector<SunRay> rays_of_day(const LevelPlane& plane) const {
    const double turns = std::remainder(plane.longitude / (2 * std::numbers::pi), 1);
    const auto first = static_cast<int>(std::lround((0.5 - turns) * rays_per_day));
    std::vector<SunRay> rays;
    for (int k = first; k < first + rays_per_day; ++k) {
      const double before = dot(path_[k], plane.up);
      const double after = dot(path_[k + 1], plane.up);
      if (before <= 0 && after <= 0) continue;
      const double from = before < 0 ? before / (before - after) : 0;
      const double to = after < 0 ? before / (before - after) : 1;
      EarthVector sun{};
      for (int axis = 0; axis < 3; ++axis)
        sun[axis] = std::lerp(path_[k][axis], path_[k + 1][axis], (from + to) / 2);
      rays.push_back(plane.ray_to(sun, (to - from) * minutes_per_ray));
    }
    return rays;
  }

  GeoTransform transform_;
  SunRequest request_;
  mutable std::mutex mutex_;
  Reprojection to_lon_lat_;
  double radians_;  // in a unit of longitude or latitude
  double semi_major_;
  double flattened_;  // the squared ratio of the ellipsoid's axes
  Index side_ = 1;    // of a block, in cells
  Index origin_column_ = 0;
  Index origin_row_ = 0;
  std::vector<EarthVector> path_;  // of the sun, from noon UTC before the date
};

}  // namespace

std::shared_ptr<const SunSource> sun_over_grid(const Georeference& place, const SunRequest& request,
                                               const std::string& name) {
  const bool is_real = request.time || request.date;
  if (!is_real && request.uniform_steps)
    return std::make_shared<UniformSun>(ray_of_light(*request.uniform_steps, request.light, 0));

  const GdalLog suppressed;  // the error below says more than GDAL's would
  const Crs crs = place.crs.empty() ? nullptr : parse_crs(place.crs);
  if (crs && place.transform && OSRIsLocal(crs.get()) == 0) {
    const bool is_earth = std::abs(OSRGetSemiMajor(crs.get(), nullptr) / earth_radius - 1) < 0.01;
    const Crs lon_lat = is_real ? parse_crs("EPSG:4326") : Crs(OSRCloneGeogCS(crs.get()));
    if (lon_lat && (is_earth || !is_real)) {
      OSRSetAxisMappingStrategy(lon_lat.get(), OAMS_TRADITIONAL_GIS_ORDER);
      auto sun = std::make_shared<PlacedSun>(*place.transform, crs.get(), lon_lat.get(), request);
      if (sun->is_located()) return sun;
    }
  }
  throw InputError(
      fmt::format(
          "{} does not say where on Earth it lies, so the sun cannot be placed; give --crs{}.",
          name, request.date ? "" : ", or --azimuth and --altitude in place of --time"),
      "crs");
}

}  // namespace clino
