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

  // Whether PROJ found a transformation between the two CRSs.
  [[nodiscard]] bool exists() const { return transform_ != nullptr; }

  // Transforms points. One that cannot be transformed becomes NaN in of(), and nullopt in of_one().
  [[nodiscard]] std::vector<MapPoint> of(const std::vector<MapPoint>& points) const;
  [[nodiscard]] std::optional<MapPoint> of_one(MapPoint point) const;

 private:
  CrsTransform transform_;
};

}  // namespace clino
