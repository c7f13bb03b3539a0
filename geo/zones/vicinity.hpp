#pragma once

#include <array>
#include <numbers>

#include "geo/reprojection.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// A bounding circle on the globe, independent of any CRS. Two things whose circles do not meet are
// known to be disjoint, without reprojecting their outlines. The default is the whole globe.
struct Vicinity {
  std::array<double, 3> centre{1, 0, 0};  // a unit vector
  double radius = std::numbers::pi;       // in radians

  [[nodiscard]] bool meets(const Vicinity& other) const;
};

// Finds bounding circles for boxes in one CRS. One thread at a time may use it.
class VicinityFinder {
 public:
  // If `crs` is null or cannot be transformed to WGS 84, every vicinity is the whole globe.
  explicit VicinityFinder(OGRSpatialReferenceH crs);

  [[nodiscard]] Vicinity of(const Box& box) const;

 private:
  std::optional<Reprojection> to_lon_lat_;
};

}  // namespace clino
