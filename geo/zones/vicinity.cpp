#include "geo/zones/vicinity.hpp"

#include "geo/crs.hpp"

namespace clino {
namespace {

using Direction = std::array<double, 3>;

constexpr double one_degree = std::numbers::pi / 180;

Direction direction_of(MapPoint lon_lat) {
  const double longitude = lon_lat.x * one_degree;
  const double latitude = lon_lat.y * one_degree;
  return {std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
          std::sin(latitude)};
}

// The straight line through the globe, which is never longer than the arc.
double chord_between(const Direction& one, const Direction& other) {
  const Direction step{one[0] - other[0], one[1] - other[1], one[2] - other[2]};
  return std::sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]);
}

}  // namespace

bool Vicinity::meets(const Vicinity& other) const {
  return chord_between(centre, other.centre) <= radius + other.radius;
}

VicinityFinder::VicinityFinder(OGRSpatialReferenceH crs) {
  if (crs == nullptr) return;
  const GdalLog suppressed;
  if (!to_lon_lat_.emplace(crs, parse_crs("EPSG:4326").get()).exists()) to_lon_lat_.reset();
}

// The circle is fitted to the box's centre and eight points on its outline. So few samples are safe
// only for a small box, so the radius is enlarged by half, and a large box gets the whole globe.
Vicinity VicinityFinder::of(const Box& box) const {
  constexpr double largest = 10 * one_degree;
  constexpr double between_datums = 0.01 * one_degree;  // about a kilometre
  if (!to_lon_lat_ || !(box.west <= box.east)) return {};
  const GdalLog suppressed;
  std::vector<MapPoint> points;
  // The first point is the centre. The last is off the 3 x 3 grid, in case those nine points all
  // coincide, as they do for a box that goes twice round the globe.
  for (const double across : {0.5, 0.0, 1.0}) {
    for (const double up : {0.5, 0.0, 1.0})
      points.push_back(
          {std::lerp(box.west, box.east, across), std::lerp(box.south, box.north, up)});
  }
  points.push_back({std::lerp(box.west, box.east, 0.31), std::lerp(box.south, box.north, 0.31)});
  points = to_lon_lat_->of(points);
  Vicinity vicinity{direction_of(points.front()), 0};
  for (const MapPoint point : points) {
    const double chord = chord_between(vicinity.centre, direction_of(point));
    if (!(chord < largest)) return {};
    vicinity.radius = std::max(vicinity.radius, 1.5 * chord + between_datums);
  }
  return vicinity;
}

}  // namespace clino
