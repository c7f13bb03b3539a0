#pragma once

// The cells of a window whose ground is also covered by another pass of the job, as where tiles
// overlap.

#include <vector>

#include "core/grid.hpp"

namespace clino {

// A cell that a finer grid partly covers. A zone's share of the cell is taken only from
// `own_parts`, the parts that the finer grid leaves uncovered.
struct SplitCell {
  static constexpr Index side = Index{1} << 30;  // a cell's side, in the units of `own_parts`

  Index x;
  Index y;
  bool centre_is_shared;  // if true, the whole raster's totals leave the cell out
  std::vector<Rect> own_parts;
};

// Coordinates are those of the larger raster, if there is one. No cell is listed twice.
struct SharedGround {
  std::vector<Rect> cells;
  std::vector<SplitCell> split;    // row by row
  bool with_another_grid = false;  // the other pass has a different grid, so its results differ
};

}  // namespace clino
