#pragma once

#include <array>
#include <numbers>

#include "geo/reprojection.hpp"
#include "geo/zones/rings.hpp"

namespace clino {

// A circle on the globe that surely holds something, whatever its CRS. So two things whose circles
// do not meet can be known to lie apart, with no reprojecting of their outlines. By default it is
// the whole globe.
struct Vicinity {
  std::array<double, 3> centre{1, 0, 0};  // a unit vector
  double radius = std::numbers::pi;       // in radians

  [[nodiscard]] bool meets(const Vicinity& other) const;
};

// One thread at a time may use it.
class VicinityFinder {
 public:
  // If `crs` is null, or has no place on the Earth, every vicinity is the whole globe.
  explicit VicinityFinder(OGRSpatialReferenceH crs);

  [[nodiscard]] Vicinity of(const Box& box) const;

 private:
  std::optional<Reprojection> to_lon_lat_;
};

}  // namespace clino
