#include "geo/zones/rings.hpp"

#include <algorithm>

namespace clino {
namespace {

MapPoint between(MapPoint from, MapPoint to, double share) {
  return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share)};
}

// One step of Sutherland-Hodgman clipping: keeps the part where side * (coordinate - limit) >= 0.
Ring on_one_side(const Ring& ring, double MapPoint::* coordinate, double limit, double side) {
  Ring kept;
  for (std::size_t k = 0; k < ring.size(); ++k) {
    const MapPoint from = ring[k];
    const MapPoint to = ring[(k + 1) % ring.size()];
    const bool starts_inside = side * (from.*coordinate - limit) >= 0;
    if (starts_inside) kept.push_back(from);
    if (starts_inside == (side * (to.*coordinate - limit) >= 0)) continue;
    // Interpolate from the inner end, so that two rings that share the edge get the same point.
    const auto [inner, outer] = starts_inside ? std::pair(from, to) : std::pair(to, from);
    kept.push_back(between(inner, outer,
                           (limit - inner.*coordinate) / (outer.*coordinate - inner.*coordinate)));
    kept.back().*coordinate = limit;
  }
  return kept;
}

}  // namespace

void Box::include(MapPoint point) {
  *this = {std::min(west, point.x), std::min(south, point.y), std::max(east, point.x),
           std::max(north, point.y)};
}

Box Box::with_margin(double share) const {
  const double across = share * (east - west);
  const double down = share * (north - south);
  return {west - across, south - down, east + across, north + down};
}

Box bounds_of(const Ring& ring) {
  Box box;
  for (const MapPoint point : ring) box.include(point);
  return box;
}

Ring shifted(Ring ring, double dx) {
  for (MapPoint& point : ring) point.x += dx;
  return ring;
}

Ring clipped(Ring ring, const Box& box) {
  const Box own = bounds_of(ring);
  if (own.east <= box.west || own.west >= box.east || own.north <= box.south ||
      own.south >= box.north)
    return {};
  if (own.west < box.west) ring = on_one_side(ring, &MapPoint::x, box.west, 1);
  if (own.east > box.east) ring = on_one_side(ring, &MapPoint::x, box.east, -1);
  if (own.south < box.south) ring = on_one_side(ring, &MapPoint::y, box.south, 1);
  if (own.north > box.north) ring = on_one_side(ring, &MapPoint::y, box.north, -1);
  return ring;
}

Ring densified_line(const Ring& line,
                    const std::function<double(MapPoint, MapPoint)>& parts_of_edge) {
  if (line.size() < 2) return line;
  Ring dense;
  dense.reserve(line.size());
  for (std::size_t k = 1; k < line.size(); ++k) {
    const MapPoint from = line[k - 1];
    const MapPoint to = line[k];
    const auto parts = static_cast<int>(std::clamp(std::ceil(parts_of_edge(from, to)), 1.0, 1e4));
    // Interpolate in a fixed direction, so that two rings that share the edge get the same points.
    const bool forward = std::pair(from.x, from.y) < std::pair(to.x, to.y);
    dense.push_back(from);
    for (int part = 1; part < parts; ++part) {
      dense.push_back(forward ? between(from, to, static_cast<double>(part) / parts)
                              : between(to, from, static_cast<double>(parts - part) / parts));
    }
  }
  dense.push_back(line.back());
  return dense;
}

Ring densified(const Ring& ring, const std::function<double(MapPoint, MapPoint)>& parts_of_edge) {
  if (ring.empty()) return ring;
  Ring closed = ring;
  closed.push_back(ring.front());
  Ring dense = densified_line(closed, parts_of_edge);
  dense.pop_back();
  return dense;
}

bool encloses(const Ring& ring, MapPoint point) {
  bool inside = false;
  for (std::size_t k = 0; k < ring.size(); ++k) {
    const MapPoint from = ring[k];
    const MapPoint to = ring[(k + 1) % ring.size()];
    inside ^= (from.y > point.y) != (to.y > point.y) &&
              between(from, to, (point.y - from.y) / (to.y - from.y)).x > point.x;
  }
  return inside;
}

double signed_area(const Ring& ring) {
  double twice = 0;
  for (std::size_t k = 2; k < ring.size(); ++k) {
    twice += (ring[k - 1].x - ring[0].x) * (ring[k].y - ring[0].y) -
             (ring[k].x - ring[0].x) * (ring[k - 1].y - ring[0].y);
  }
  return twice / 2;
}

}  // namespace clino
