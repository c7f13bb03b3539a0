#include "geo/zones/overlap.hpp"

#include <algorithm>

namespace clino {
namespace {

using Axis = double MapPoint::*;

void for_each_edge(const std::vector<Polygon>& polygons, const auto& use) {
  for (const Polygon& polygon : polygons) {
    for (const Ring& ring : polygon) {
      for (std::size_t k = 0; k < ring.size(); ++k) use(ring[k], ring[(k + 1) % ring.size()]);
    }
  }
}

// Where an edge meets one of the lines.
struct Crossing {
  double line;
  double position;
  int direction;
  auto operator<=>(const Crossing&) const = default;
};

// The lines are spaced so that each edge meets a few, which keeps the cost linear.
std::vector<Crossing> crossings_of(const std::vector<Polygon>& polygons, Axis along, Axis across) {
  double travel = 0;
  double edges = 0;
  for_each_edge(polygons, [&](MapPoint from, MapPoint to) {
    travel += std::abs(to.*across - from.*across);
    ++edges;
  });
  const double spacing = travel / std::min(4 * edges, 1e5);
  std::vector<Crossing> crossings;
  if (!std::isnormal(spacing)) return crossings;
  for_each_edge(polygons, [&](MapPoint from, MapPoint to) {
    const double start = from.*across / spacing;
    const double end = to.*across / spacing;
    const double first = std::ceil(std::min(start, end));
    for (int k = 0; k < std::ceil(std::max(start, end)) - first; ++k) {
      const double way = (first + k - start) / (end - start);
      crossings.push_back(
          {first + k, std::lerp(from.*along, to.*along, way), start < end ? 1 : -1});
    }
  });
  std::sort(crossings.begin(), crossings.end());
  return crossings;
}

bool overlap_along(const std::vector<Crossing>& crossings) {
  double covered = 0;
  double covered_twice = 0;
  int depth = 0;  // which is 0 again at the end of each line
  for (std::size_t k = 1; k < crossings.size(); ++k) {
    depth += crossings[k - 1].direction;
    const double length = crossings[k].position - crossings[k - 1].position;
    if (depth != 0) covered += length;
    if (std::abs(depth) > 1) covered_twice += length;
  }
  return covered_twice > 0.001 * covered;
}

}  // namespace

bool overlap_each_other(const std::vector<Polygon>& polygons) {
  return polygons.size() > 1 &&
         (overlap_along(crossings_of(polygons, &MapPoint::x, &MapPoint::y)) ||
          overlap_along(crossings_of(polygons, &MapPoint::y, &MapPoint::x)));
}

}  // namespace clino
