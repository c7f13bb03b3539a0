#pragma once

#include <functional>
#include <vector>

#include "geo/matrix.hpp"

namespace clino {

// A closed ring: the last point joins the first. Open lines use this type too.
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

// Whether a box of columns and rows overlaps or touches a raster.
inline bool meets(const Box& cells, Size raster) {
  return cells.east >= 0 && cells.north >= 0 && cells.west <= static_cast<double>(raster.width) &&
         cells.south <= static_cast<double>(raster.height);
}

Ring shifted(Ring ring, double dx);

// Clips the ring to the box. Separate pieces of the result stay joined along the box's sides.
Ring clipped(Ring ring, const Box& box);

// Returns the ring with each edge cut into parts_of_edge(from, to) equal parts. That number is
// rounded up, and limited to 10,000.
Ring densified(const Ring& ring, const std::function<double(MapPoint, MapPoint)>& parts_of_edge);

bool encloses(const Ring& ring, MapPoint point);

// Returns the ring's area, which is positive if it runs anticlockwise with y upwards.
double signed_area(const Ring& ring);

// Like densified(), but for an open line, whose last point does not join its first.
Ring densified_line(const Ring& line,
                    const std::function<double(MapPoint, MapPoint)>& parts_of_edge);

}  // namespace clino
