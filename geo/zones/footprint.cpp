#include "geo/zones/footprint.hpp"

#include <algorithm>

namespace clino {
namespace {

constexpr int meshes = 64;

double central_meridian_of(OGRSpatialReferenceH crs) {
  const GdalLog suppressed;
  for (const char* name :
       {SRS_PP_CENTRAL_MERIDIAN, SRS_PP_LONGITUDE_OF_CENTER, SRS_PP_LONGITUDE_OF_ORIGIN}) {
    OGRErr error = OGRERR_NONE;
    const double degrees = OSRGetNormProjParm(crs, name, 0, &error);
    if (error == OGRERR_NONE) return degrees;
  }
  return 0;
}

}  // namespace

std::vector<MapPoint> sample_grid_over(const Georeference& place) {
  std::vector<MapPoint> net;
  for (int j = 0; j <= meshes; ++j) {
    for (int i = 0; i <= meshes; ++i) {
      net.push_back(map_point(place.transform.value(),
                              static_cast<double>(place.size.width * i) / meshes,
                              static_cast<double>(place.size.height * j) / meshes));
    }
  }
  return net;
}

DemFootprint::DemFootprint(const Georeference& place, OGRSpatialReferenceH crs,
                           OGRSpatialReferenceH lon_lat, double turn)
    : turn_(turn), to_map_(lon_lat, crs) {
  const Box all = bounds(place, Reprojection(crs, lon_lat));
  if (all.west <= all.east) {
    split_at_meridian(all, (central_meridian_of(crs) / 360 + 0.5) * turn,
                      steps_of(place.transform.value()).stretches().first);
  }
}

Box DemFootprint::bounds(const Georeference& place, const Reprojection& from_map) const {
  std::vector<MapPoint> net = from_map.of(sample_grid_over(place));
  const std::size_t off_the_map =
      std::erase_if(net, [](MapPoint point) { return std::isnan(point.x); });
  if (net.empty()) return {};

  // The range of longitudes is the full circle less the widest gap between the samples, which also
  // works across the antimeridian.
  std::ranges::sort(net, {}, &MapPoint::x);
  Box box = bounds_of(net);
  for (std::size_t k = 1; k < net.size(); ++k) {
    if (net[k - 1].x + turn_ - net[k].x < box.east - box.west)
      box = {net[k].x, box.south, net[k - 1].x + turn_, box.north};
  }
  // Near the edge of a projection's domain, neighbouring samples are far apart on the ground, so
  // the margin is wider if any sample was off the map.
  box = box.with_margin(off_the_map > 0 ? 0.25 : 4.0 / meshes);
  for (const double pole : {-turn_ / 4, turn_ / 4}) {
    const auto point = to_map_.of_one({0, pole});
    const MapPoint cell = point ? cell_point(place.transform.value(), *point) : MapPoint{-2, -2};
    if (cell.x < -1 || cell.y < -1 || cell.x > static_cast<double>(place.size.width + 1) ||
        cell.y > static_cast<double>(place.size.height + 1))
      continue;
    box.include({box.west + turn_, pole});
  }
  return {box.west, std::max(box.south, -turn_ / 4), std::min(box.east, box.west + turn_),
          std::min(box.north, turn_ / 4)};
}

// Sets `boxes_` to `all`, split at `meridian` if the map is discontinuous there. Also sets
// `period_` if the jump is the same shift along x at different latitudes.
void DemFootprint::split_at_meridian(Box all, double meridian, double cell) {
  const double seam_offset = turn_ * 1e-12;
  meridian += turn_ * std::ceil((all.west - meridian) / turn_);
  const auto gap_at = [&](double share) {
    const double latitude = std::lerp(all.south, all.north, share);
    const auto sides =
        to_map_.of({{meridian - seam_offset, latitude}, {meridian + seam_offset, latitude}});
    return MapPoint{sides[0].x - sides[1].x, sides[0].y - sides[1].y};
  };
  const MapPoint gap = gap_at(0.45);
  const bool is_cut = std::hypot(gap.x, gap.y) > cell;
  if (is_cut && std::abs(gap.y) + std::abs(gap_at(0.8).x - gap.x) < 1e-6 * std::abs(gap.x))
    period_ = std::abs(gap.x);
  if (!is_cut || meridian > all.east) {
    boxes_ = {all};
  } else if (all.east - all.west >= turn_ - seam_offset) {
    boxes_ = {{meridian + seam_offset, all.south, meridian + turn_ - seam_offset, all.north}};
  } else {
    boxes_ = {{all.west, all.south, meridian - seam_offset, all.north},
              {meridian + seam_offset, all.south, all.east, all.north}};
  }
}

Ring DemFootprint::on_map(const Ring& ring, const Box& box) const {
  Ring points = to_map_.of(ring);
  // A point that cannot be projected, being past the horizon, is moved towards the box's centre by
  // bisection until it is just on the map.
  for (std::size_t k = 0; k < ring.size(); ++k) {
    if (!std::isnan(points[k].x)) continue;
    MapPoint outer = ring[k];
    MapPoint inner{(box.west + box.east) / 2, (box.south + box.north) / 2};
    for (int step = 0; step < 24; ++step) {
      const MapPoint middle{(outer.x + inner.x) / 2, (outer.y + inner.y) / 2};
      const auto found = to_map_.of_one(middle);
      (found ? inner : outer) = middle;
      if (found) points[k] = *found;
    }
  }
  std::erase_if(points, [](MapPoint point) { return std::isnan(point.x); });
  return points;
}

}  // namespace clino
