#include "geo/zones/line_placer.hpp"

#include "geo/crs.hpp"
#include "geo/zones/footprint.hpp"

namespace clino {
namespace {

// Moves each point by whole turns, to be nearest to the one before it.
void unwrap(Ring& line, double turn) {
  for (std::size_t k = 1; turn > 0 && k < line.size(); ++k) {
    if (const double turns = std::nearbyint((line[k].x - line[k - 1].x) / turn);
        std::isfinite(turns))
      line[k].x -= turn * turns;
  }
}

// Returns the width of the world on a cylindrical map, and 0 on any other.
double period_of(OGRSpatialReferenceH projected, const Georeference& dem) {
  const Crs lon_lat = lon_lat_of(projected);
  if (!lon_lat) return 0;
  return DemFootprint(dem, projected, lon_lat.get(), full_turn_of(lon_lat.get())).period();
}

}  // namespace

double kilometre_in(OGRSpatialReferenceH crs) {
  const auto unit = linear_unit(crs);
  return unit ? 1000 / unit->metres : 0.01;
}

std::function<double(MapPoint, MapPoint)> short_edges(const Ring& shape, double kilometre) {
  return [step = std::max(kilometre, bounds_of(shape).longer_side() / 2000)](
             MapPoint a, MapPoint b) { return std::hypot(a.x - b.x, a.y - b.y) / step; };
}

LinePlacer::LinePlacer(OGRSpatialReferenceH from, const Georeference& dem)
    : transform_(dem.transform.value()), bounds_(bounds_of(sample_grid_over(dem))) {
  const Crs to = dem.crs.empty() ? nullptr : parse_crs(dem.crs);
  if (to && OSRIsGeographic(to.get()) != 0) turn_ = full_turn_of(to.get());
  if (OGRSpatialReferenceH own = from != nullptr ? from : to.get()) {
    kilometre_ = kilometre_in(own);
    if (OSRIsGeographic(own) != 0) turn_of_shapes_ = full_turn_of(own);
  }
  if (from == nullptr || !to || OSRIsSame(from, to.get()) != 0) return;
  const GdalLog suppressed;
  to_dem_.emplace(from, to.get());
  from_dem_.emplace(to.get(), from);
  if (turn_ == 0) turn_ = period_of(to.get(), dem);
  if (turn_ == 0) jump_length_ = 5000 * kilometre_in(to.get());
}

Ring LinePlacer::the_short_way(Ring line) const {
  unwrap(line, turn_of_shapes_);
  return line;
}

// Reprojects a line, with NaN for points that fail a round trip. Far from its area of use, a
// projection gives nonsense that does not transform back to the original point.
Ring LinePlacer::reprojected(const Ring& line) const {
  Ring moved = to_dem_->of(line);
  const Ring back = from_dem_->of(moved);
  for (std::size_t k = 0; k < moved.size(); ++k) {
    if (!(std::abs(back[k].y - line[k].y) < kilometre_)) moved[k] = {NAN, NAN};
  }
  unwrap(moved, turn_);
  return moved;
}

bool LinePlacer::is_jump(MapPoint from, MapPoint to) const {
  return std::abs(from.x - to.x) + std::abs(from.y - to.y) > jump_length_;
}

// A cut, such as a sinusoidal map's at 180 degrees, is found to a millionth of an edge by halving.
Ring LinePlacer::reprojected_with_cuts(Ring& line) const {
  const Ring moved = reprojected(line);
  Ring longer;
  Ring points;
  for (std::size_t k = 0; k < line.size(); ++k) {
    if (k > 0 && is_jump(moved[k - 1], moved[k])) {
      Ring sides{line[k - 1], line[k]};
      const auto middle = [&] {
        return MapPoint{(sides[0].x + sides[1].x) / 2, (sides[0].y + sides[1].y) / 2};
      };
      for (int round = 0; round < 20; ++round)
        sides[is_jump(moved[k - 1], reprojected({middle()}).front()) ? 1 : 0] = middle();
      const Ring ends = reprojected(sides);
      longer.insert(longer.end(), {sides[0], middle(), sides[1]});
      points.insert(points.end(), {ends[0], {NAN, NAN}, ends[1]});
    }
    longer.push_back(line[k]);
    points.push_back(moved[k]);
  }
  line = std::move(longer);
  return points;
}

Ring LinePlacer::vertices_of(Ring& line) const {
  Ring points = to_dem_ ? reprojected_with_cuts(line) : line;
  if (const Box own = bounds_of(points); turn_ > 0 && own.west <= own.east) {
    const double turns = (bounds_.west + bounds_.east - own.west - own.east) / 2 / turn_;
    points = shifted(std::move(points), std::round(turns) * turn_);
  }
  for (MapPoint& point : points) point = cell_point(transform_, point);
  return points;
}

std::vector<Ring> LinePlacer::place(const Ring& line) const {
  const auto has_a_place = [](MapPoint point) {
    return std::abs(point.x) + std::abs(point.y) < 1e100;
  };
  if (!std::ranges::all_of(line, has_a_place)) return {};
  Ring dense = to_dem_ ? densified_line(line, short_edges(line, kilometre_)) : line;
  std::vector<Ring> stretches(1);
  for (const MapPoint point : to_dem_ ? reprojected_with_cuts(dense) : dense) {
    if (has_a_place(point)) {
      stretches.back().push_back(point);
    } else if (!stretches.back().empty()) {
      stretches.emplace_back();
    }
  }
  std::vector<Ring> placed;
  for (const Ring& stretch : stretches) {
    const Box own = bounds_of(stretch);
    for (int turns = turn_ > 0 ? -2 : 0; turns <= (turn_ > 0 ? 2 : 0); ++turns) {
      if (turns != 0 &&
          (own.west + turns * turn_ > bounds_.east || own.east + turns * turn_ < bounds_.west))
        continue;
      for (MapPoint& point : placed.emplace_back(shifted(stretch, turns * turn_)))
        point = cell_point(transform_, point);
    }
  }
  return placed;
}

}  // namespace clino
