#include "geo/zones/ruler.hpp"

#include <numbers>

#include "geo/crs.hpp"
#include "geo/zones/line_placer.hpp"

namespace clino {

Ruler::Ruler(OGRSpatialReferenceH from, const Georeference& dem, std::optional<Matrix> steps,
             double cell_area)
    : raster_(dem.size), steps_(steps), cell_area_(cell_area) {
  if (dem.crs.empty()) return;
  const GdalLog suppressed;
  const Crs own = parse_crs(dem.crs);
  if (from == nullptr) from = own.get();
  is_placed_whole_ = OSRIsSame(from, own.get()) != 0 && OSRIsGeographic(from) == 0;
  if (is_placed_whole_ && steps_) return;
  const Crs lon_lat = lon_lat_of(from);
  if (!lon_lat) return;
  if (OSRIsGeographic(from) == 0) to_lon_lat_.emplace(from, lon_lat.get());
  radians_per_unit_ = OSRGetAngularUnits(lon_lat.get(), nullptr);
  kilometre_ = kilometre_in(from);
  radius_ = OSRGetSemiMajor(lon_lat.get(), nullptr);
  eccentricity_ = std::sqrt(1 - std::pow(OSRGetSemiMinor(lon_lat.get(), nullptr) / radius_, 2));
}

// Whether the shape can be measured in columns and rows. That needs uniform cells and the whole
// shape, and a shape that reaches beyond the raster may have been clipped.
bool Ruler::can_use_cells(const std::vector<Ring>& placed) const {
  const auto is_inside = [&](const Ring& ring) {
    const Box box = bounds_of(ring);
    return box.west >= 0 && box.south >= 0 && box.east <= static_cast<double>(raster_.width) &&
           box.north <= static_cast<double>(raster_.height);
  };
  return steps_ &&
         (is_placed_whole_ || (!placed.empty() && std::ranges::all_of(placed, is_inside)));
}

// Converts points to longitude and latitude in radians, unwrapped across the antimeridian.
Ring Ruler::in_radians(const Ring& dense) const {
  Ring points = to_lon_lat_ ? to_lon_lat_->of(dense) : dense;
  for (std::size_t k = 0; k < points.size(); ++k) {
    points[k] = {points[k].x * radians_per_unit_, points[k].y * radians_per_unit_};
    if (k > 0)
      points[k].x =
          points[k - 1].x + std::remainder(points[k].x - points[k - 1].x, 2 * std::numbers::pi);
  }
  return points;
}

// Measures the ring in a cylindrical equal-area projection. A ring that encircles a pole is closed
// along that pole.
double Ruler::area_on_ellipsoid(const Ring& ring) const {
  const auto height_of = [e = eccentricity_](double latitude) {
    const double sine = std::sin(latitude);
    return e == 0 ? sine
                  : (1 - e * e) * (sine / (1 - e * e * sine * sine) + std::atanh(e * sine) / e) / 2;
  };
  if (ring.size() < 3) return 0;
  Ring dense = densified(ring, short_edges(ring, kilometre_));
  dense.push_back(dense.front());
  Ring points = in_radians(dense);
  if (std::abs(points.back().x - points.front().x) > std::numbers::pi) {
    const double pole = std::copysign(std::numbers::pi / 2, points.front().y);
    points.insert(points.end(), {{points.back().x, pole}, {points.front().x, pole}});
  }
  for (MapPoint& point : points) point.y = height_of(point.y);
  return std::abs(signed_area(points)) * radius_ * radius_;
}

double Ruler::area_of(const Polygon& polygon, const std::vector<Polygon>& placed) const {
  double area = 0;
  bool has_part = false;
  // `placed` may include copies shifted by 360 degrees. Those miss the raster, and are skipped.
  for (const Polygon& part : placed) {
    if (!can_use_cells(part)) continue;
    has_part = true;
    double of_part = 0;
    for (const Ring& ring : part) of_part += signed_area(ring);
    area += std::abs(of_part) * cell_area_;
  }
  if (has_part) return area;
  for (const Ring& ring : polygon)
    area += (&ring == polygon.data() ? 1 : -1) * area_on_ellipsoid(ring);
  return area;
}

double Ruler::length_of(const Ring& line, const std::vector<Ring>& placed) const {
  const bool on_map = placed.size() == 1 && can_use_cells(placed);
  return stations_along(on_map ? placed.front()
                               : in_radians(densified_line(line, short_edges(line, kilometre_))),
                        on_map)
      .back();
}

// The map's distances hold for a line that meets the DEM, so that its grades agree with the slope.
std::vector<double> Ruler::stations_of(const Ring& line, const Ring& placed) const {
  const auto has_a_place = [](MapPoint point) { return std::isfinite(point.x + point.y); };
  const bool on_map = steps_ && (std::isnan(radius_) || (std::ranges::all_of(placed, has_a_place) &&
                                                         meets(bounds_of(placed), raster_)));
  return stations_along(on_map ? placed : in_radians(line), on_map);
}

// The points are columns and rows, or else longitudes and latitudes in radians.
std::vector<double> Ruler::stations_along(const Ring& points, bool are_cells) const {
  std::vector<double> stations{0};
  double length = 0;
  for (std::size_t k = 1; k < points.size(); ++k) {
    const double across = points[k].x - points[k - 1].x;
    const double along = points[k].y - points[k - 1].y;
    if (are_cells) {
      length += std::hypot(steps_->a * across + steps_->b * along,
                           steps_->c * across + steps_->d * along);
    } else {
      const double latitude = points[k].y - along / 2;
      const double w_squared = 1 - std::pow(eccentricity_ * std::sin(latitude), 2);
      length += radius_ / std::sqrt(w_squared) *
                std::hypot(across * std::cos(latitude),
                           along * (1 - eccentricity_ * eccentricity_) / w_squared);
    }
    stations.push_back(length);
  }
  return stations;
}

}  // namespace clino
