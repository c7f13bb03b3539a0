#pragma once

// The cells of a window whose ground another pass of the job has too, as where tiles overlap.

#include <vector>

#include "core/grid.hpp"

namespace clino {

// A cell that a finer grid covers in part. A zone's share of it is that of the parts that are left.
struct SplitCell {
  static constexpr Index side = Index{1} << 30;  // in the steps of `own_parts`

  Index x;
  Index y;
  bool centre_is_shared;  // then the whole raster's totals leave the cell out
  std::vector<Rect> own_parts;
};

// All are placed in the larger raster, if there is one, and no cell is named twice.
struct SharedGround {
  std::vector<Rect> cells;
  std::vector<SplitCell> split;    // row by row
  bool with_another_grid = false;  // whose results there differ from this one's
};

}  // namespace clino
