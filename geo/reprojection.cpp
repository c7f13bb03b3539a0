#include "geo/reprojection.hpp"

namespace clino {

Reprojection::Reprojection(OGRSpatialReferenceH from, OGRSpatialReferenceH to) {
  const GdalLog suppressed;
  transform_.reset(OCTNewCoordinateTransformation(from, to));
}

std::vector<MapPoint> Reprojection::of(const std::vector<MapPoint>& points) const {
  std::vector<double> x(points.size());
  std::vector<double> y(points.size());
  std::vector<int> good(points.size());
  for (std::size_t k = 0; k < points.size(); ++k) x[k] = points[k].x, y[k] = points[k].y;
  if (transform_ && !points.empty()) {
    const GdalLog suppressed;  // `good` reports failures point by point
    OCTTransformEx(transform_.get(), static_cast<int>(points.size()), x.data(), y.data(), nullptr,
                   good.data());
  }
  std::vector<MapPoint> moved(points.size(), {NAN, NAN});
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (good[k] != 0 && std::isfinite(x[k] + y[k])) moved[k] = {x[k], y[k]};
  }
  return moved;
}

std::optional<MapPoint> Reprojection::of_one(MapPoint point) const {
  const MapPoint moved = of({point}).front();
  return std::isnan(moved.x) ? std::nullopt : std::optional(moved);
}

}  // namespace clino
