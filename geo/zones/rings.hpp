#pragma once

#include <functional>
#include <vector>

#include "geo/matrix.hpp"

namespace clino {

// Its last point joins its first.
using Ring = std::vector<MapPoint>;

struct Box {
  double west = INFINITY;
  double south = INFINITY;
  double east = -INFINITY;
  double north = -INFINITY;

  void include(MapPoint point);
  [[nodiscard]] double longer_side() const { return std::max(east - west, north - south); }
  [[nodiscard]] Box with_margin(double share) const;
};

Box bounds_of(const Ring& ring);

Ring shifted(Ring ring, double dx);

// The part in the box. Where that is in several pieces, they are joined along its sides.
Ring clipped(Ring ring, const Box& box);

// With each edge cut into so many equal ones.
Ring densified(const Ring& ring, const std::function<double(MapPoint, MapPoint)>& parts_of_edge);

bool encloses(const Ring& ring, MapPoint point);

// Above 0 if it runs anticlockwise, with y upwards.
double signed_area(const Ring& ring);

// As densified(), but its last point does not join its first.
Ring densified_line(const Ring& line,
                    const std::function<double(MapPoint, MapPoint)>& parts_of_edge);

}  // namespace clino
