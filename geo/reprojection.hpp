#pragma once

#include <optional>
#include <vector>

#include "gdal/calls.hpp"
#include "geo/matrix.hpp"

namespace clino {

// Takes points from one CRS to another. One thread at a time may use it.
class Reprojection {
 public:
  Reprojection(OGRSpatialReferenceH from, OGRSpatialReferenceH to);

  [[nodiscard]] bool exists() const { return transform_ != nullptr; }

  // A point that has no place there becomes NaN.
  [[nodiscard]] std::vector<MapPoint> of(const std::vector<MapPoint>& points) const;
  [[nodiscard]] std::optional<MapPoint> of_one(MapPoint point) const;

 private:
  CrsTransform transform_;
};

}  // namespace clino
