#include "geo/zones/placer.hpp"

#include <numbers>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/zones/line_placer.hpp"

namespace clino {
namespace {

bool has_gaps(const Ring& ring) {
  return std::ranges::any_of(ring, [](MapPoint point) { return std::isnan(point.x); });
}

}  // namespace

Placer::Placer(OGRSpatialReferenceH from, const Georeference& dem, const std::string& path)
    : transform_(dem.transform.value()) {
  const Crs to = dem.crs.empty() ? nullptr : parse_crs(dem.crs);
  const bool geographic = to && OSRIsGeographic(to.get()) != 0;
  if (geographic) {
    turn_ = full_turn_of(to.get());
    boxes_ = {bounds_of(sample_grid_over(dem)).with_margin(0.1)};
  }
  if (from == nullptr || !to || OSRIsSame(from, to.get()) != 0) return;

  const GdalLog suppressed;
  const Crs lon_lat = lon_lat_of(to.get());
  if (!lon_lat || !to_lon_lat_.emplace(from, lon_lat.get()).exists()) {
    throw InputError(fmt::format("{} cannot be reprojected to the DEM's CRS.", path));
  }
  turn_ = full_turn_of(lon_lat.get());
  if (!geographic) boxes_ = footprint_.emplace(dem, to.get(), lon_lat.get(), turn_).boxes();
  if (is_plain_lon_lat(from) && OSRIsDerivedGeographic(lon_lat.get()) == 0) {
    source_turn_ = full_turn_of(from);
    return;
  }
  longest_edge_ = kilometre_in(from);
  source_north_pole_ = Reprojection(lon_lat.get(), from).of_one({0, turn_ / 4});
  for (const MapPoint point : Reprojection(to.get(), from).of(sample_grid_over(dem))) {
    if (!std::isnan(point.x)) dem_in_source_crs_.include(point);
  }
}

// Converts a ring from another lon/lat CRS. Only the datum differs, so each longitude is kept on
// its original side of the antimeridian.
std::optional<Ring> Placer::from_other_lon_lat(const Ring& ring) const {
  const Box bounds = bounds_of(ring);
  const double pole = source_turn_ / 4;
  if (std::max(-bounds.south, bounds.north) > 1.05 * pole ||
      bounds.longer_side() > 3 * source_turn_)
    return std::nullopt;
  const Ring dense = densified(ring, [&](MapPoint a, MapPoint b) {
    return std::hypot(a.x - b.x, a.y - b.y) * 360 / source_turn_;
  });
  Ring moved = to_lon_lat_->of(dense);
  for (std::size_t k = 0; k < dense.size(); ++k) {
    const MapPoint before{dense[k].x * turn_ / source_turn_, dense[k].y * turn_ / source_turn_};
    if (std::isnan(moved[k].x) || std::abs(dense[k].y) > 0.9999 * pole) moved[k] = before;
    moved[k].x += turn_ * std::round((before.x - moved[k].x) / turn_);
  }
  return moved;
}

// Converts a ring from a projected or rotated CRS to unwrapped longitudes and latitudes.
std::optional<Ring> Placer::from_other_map(Ring ring) const {
  const auto in_lon_lat = [&] {
    return to_lon_lat_->of(densified(ring, short_edges(ring, longest_edge_)));
  };
  Ring moved = in_lon_lat();
  if (has_gaps(moved)) {  // the ring reaches outside its projection's domain
    ring = clipped(ring, dem_in_source_crs_.with_margin(0.1));
    moved = in_lon_lat();
  }
  if (has_gaps(moved)) return std::nullopt;
  if (moved.empty()) return moved;

  moved.push_back(moved.front());
  for (std::size_t k = 1; k < moved.size(); ++k)
    moved[k].x -= turn_ * std::round((moved[k].x - moved[k - 1].x) / turn_);
  // A ring that ends 360 degrees from its start encircles a pole, and is closed along that pole.
  if (std::abs(moved.back().x - moved.front().x) > turn_ / 2) {
    const double pole =
        source_north_pole_ && encloses(ring, *source_north_pole_) ? turn_ / 4 : -turn_ / 4;
    moved.insert(moved.end(), {{moved.back().x, pole}, {moved.front().x, pole}});
  }
  return moved;
}

// Returns the copies of the polygon, shifted by multiples of 360 degrees, that reach the box. The
// rings of a reprojected polygon may each have been unwrapped by a different multiple, so in that
// case all their copies form a single polygon.
std::vector<Polygon> Placer::parts_in(const Box& box, const Polygon& lon_lat) const {
  const bool as_one = to_lon_lat_ && source_turn_ == 0;
  std::map<Index, Polygon> parts;
  for (const Ring& ring : lon_lat) {
    const Box own = bounds_of(ring);
    if (!(std::abs(own.west) + std::abs(own.east) < 100 * turn_)) continue;
    for (auto turns = static_cast<Index>(std::ceil((box.west - own.east) / turn_));
         own.west + static_cast<double>(turns) * turn_ < box.east; ++turns) {
      Ring part = shifted(ring, static_cast<double>(turns) * turn_);
      if (footprint_) part = clipped(std::move(part), box);
      if (!part.empty()) parts[as_one ? 0 : turns].push_back(std::move(part));
    }
  }
  std::vector<Polygon> all;
  all.reserve(parts.size());
  for (auto& [turns, part] : parts) all.push_back(std::move(part));
  return all;
}

void Placer::add_in_cells(const Polygon& on_map, std::vector<Polygon>& parts) const {
  const double period = footprint_ ? footprint_->period() : 0;
  for (int side = period > 0 ? -1 : 0; side <= (period > 0 ? 1 : 0); ++side) {
    for (Ring& ring : parts.emplace_back(on_map)) {
      for (MapPoint& point : ring)
        point = cell_point(transform_, {point.x + side * period, point.y});
    }
  }
}

std::optional<std::vector<Polygon>> Placer::place(const Polygon& polygon) const {
  Polygon lon_lat;
  for (const Ring& ring : polygon) {
    if (!std::ranges::all_of(
            ring, [](MapPoint point) { return std::abs(point.x) + std::abs(point.y) < 1e100; }))
      return std::nullopt;
    std::optional<Ring> moved = !to_lon_lat_       ? ring
                                : source_turn_ > 0 ? from_other_lon_lat(ring)
                                                   : from_other_map(ring);
    if (!moved) return std::nullopt;
    lon_lat.push_back(std::move(*moved));
  }
  std::vector<Polygon> parts;
  if (turn_ == 0) add_in_cells(polygon, parts);
  for (const Box& box : boxes_) {
    // An edge that is straight in longitude and latitude bends on the map, most of all near a pole.
    const double step = std::max(turn_ / 36'000, box.longer_side() / 4000);
    const auto parts_of_edge = [&](MapPoint a, MapPoint b) {
      const double narrowing =
          std::cos(std::min(std::abs(a.y), std::abs(b.y)) * 2 * std::numbers::pi / turn_);
      return std::hypot((a.x - b.x) * (source_turn_ > 0 ? 1 : narrowing), a.y - b.y) / step;
    };
    for (Polygon& part : parts_in(box, lon_lat)) {
      for (Ring& ring : part) {
        if (footprint_) ring = footprint_->on_map(densified(ring, parts_of_edge), box);
      }
      add_in_cells(part, parts);
    }
  }
  return parts;
}

}  // namespace clino
