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

// Builds the regular grid whose cell centres are the points. The points may come in any order, and
// some may be missing. Throws InputError if they do not lie on a grid.
TextGrid grid_of_points(const std::vector<Point>& points, const Lines& file,
                        const CellStore& store);

}  // namespace clino
