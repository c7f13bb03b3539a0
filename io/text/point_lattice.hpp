#pragma once

#include <vector>

#include "io/text/lines.hpp"
#include "io/text/text_grid.hpp"

namespace clino {

struct Point {
  double x;
  double y;
  double z;
  Index line;
};

// Finds the regular grid that the points are the centres of, in any order and with any missing.
TextGrid grid_of_points(const std::vector<Point>& points, const Lines& file);

}  // namespace clino
